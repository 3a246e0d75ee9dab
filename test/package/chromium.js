import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const onPath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)));
const executablePath = process.env.TROMMEL_CHROMIUM ?? onPath.find(existsSync);

/** Whether there is a browser. If not, says that `what` is skipped, or fails where one is required. */
export function hasChromium(what) {
  if (executablePath) return true;
  const missing = 'there is no chromium on PATH, and TROMMEL_CHROMIUM is not set';
  if (process.env.TROMMEL_REQUIRE_SERVICES === '1')
    throw new Error(`Cannot test ${what}: ${missing}.`);
  process.stderr.write(`Skipping ${what}: ${missing}.\n`);
  return false;
}

/** A headless browser that can reach nothing but this machine. */
export function launchChromium() {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
  ];
  return chromium.launch({ executablePath, args });
}
