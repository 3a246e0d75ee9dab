// Programs that some tests need and a machine may lack.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The first of these programs that is on PATH. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync);
}

/** Says that `what` is skipped for want of something, or fails where everything is required. */
export function reportMissing(what, why) {
  if (process.env.TROMMEL_REQUIRE_SERVICES === '1') throw new Error(`Cannot test ${what}: ${why}.`);
  process.stderr.write(`Skipping ${what}: ${why}.\n`);
}

/** Whether all these programs are on PATH; if not, reports it. */
export function hasPrograms(what, names) {
  const missing = names.filter((name) => !findProgram(name));
  if (missing.length > 0) reportMissing(what, `there is no ${missing.join(' or ')} on PATH`);
  return missing.length === 0;
}
