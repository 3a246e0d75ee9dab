// Tells CycloneDX and SPDX documents from exports, among the files that a command loads.
import { createReadStream, statSync } from 'node:fs';
import { TrommelError } from '../errors.js';
import { peek, type ByteStream } from '../files/inputs/byte-stream.js';
import { STANDARD_INPUT } from '../files/inputs/find-inputs.js';
import type { FileInput } from '../files/options.js';
import { Pace } from '../pace.js';
import type { ParsedSbom } from '../sbom/import/collector.js';
import { utf8Of, wholeText } from '../sbom/import/text.js';
import { figure } from '../wording.js';
import { usage } from './failure.js';
import type { FileFlags } from './file-flags.js';
import { note } from './output/streams.js';

/** More than a block of zstd, which unpacks only whole. */
const HEAD_BYTES = 256 * 1024;
const MOST_BYTES = 256 * 1024 * 1024;

/** Tools that sort their keys put the one that names the standard last, so others must tell. */
const JSON_START =
  /^\s*\{\s*"(?:\$schema|@context|sbom|bomFormat|specVersion|serialNumber|version|metadata|components|dependencies|annotations|SPDXID|spdxVersion|dataLicense|name|comment|creationInfo|document\w+|files|packages|relationships|hasExtractedLicensingInfos)"/;
const JSON_MARK =
  /"(?:bomFormat|bom-ref|spdxVersion|SPDXID)"\s*:|cyclonedx\.org\/schema|spdx\.org\/rdf\/3|"components"\s*:\s*\[\s*\{[^]*"purl"\s*:/;
const JSON_LINES = /^\s*\{.*\}\s*\n\s*\{/;
const OTHER_MARK = /^\s*<[^]*cyclonedx\.org\/schema\/bom|^(?:\s*#.*\n)*\s*SPDXVersion:/;

/** Rows show early what they are, so a slow pipe of them need not be waited for. */
function isEnough(head: Buffer): boolean {
  const text = head.toString('latin1');
  const isOtherJson = /^\s*(?:\[|\{\s*"[^"]*")/.test(text) && !JSON_START.test(text);
  return head.length >= HEAD_BYTES || isOtherJson || JSON_LINES.test(text);
}

async function isSbom(head: Buffer): Promise<boolean> {
  let text = '';
  try {
    for await (const chunk of utf8Of(
      '',
      (async function* () {
        yield head;
      })(),
      () => {},
    )) {
      if ((text += chunk.toString()).length >= HEAD_BYTES) break;
    }
  } catch {
    // A head ends in the middle of what is compressed. Any real fault shows when the file is read.
  }
  if (!JSON_START.test(text)) return OTHER_MARK.test(text);
  return JSON_MARK.test(text) && !JSON_LINES.test(text);
}

async function readSbom(name: string, bytes: ByteStream, flags: FileFlags): Promise<ParsedSbom> {
  const { parseSbom } = await import('../sbom/import/index.js');
  const warn = (message: string): void => note(`warning: ${message}`);
  const skip = (message: string): void => warn(`${name}: Skipped an edge: ${message}`);
  const pace = new Pace();
  try {
    const text = await wholeText(utf8Of(name, bytes, warn), MOST_BYTES, 'a fixed limit', pace);
    const sbom = await pace.run(parseSbom(text, flags.skipInvalid ? skip : undefined));
    const left = Object.entries(sbom.leftOut).map(([what, count]) => `${what} (${figure(count)})`);
    if (left.length > 0)
      note(`${name}: Only packages and their edges are read. Left out ${left.join(', ')}.`);
    return sbom;
  } catch (error) {
    if (!(error instanceof TrommelError)) throw error;
    const advice = error.message.endsWith('as its id.')
      ? '\n--skip-invalid leaves such edges out.'
      : '';
    error.message = `${name}: ${error.message}${advice}`;
    throw error;
  }
}

/** Reads every document among some files, and gives the other files. `-r` or `--row-path` makes rows of all. */
export async function separateSboms(
  paths: readonly string[],
  flags: FileFlags,
): Promise<{ sboms: ParsedSbom[]; others: FileInput[] }> {
  const sboms = new Map<string, { name: string; sbom: ParsedSbom }>();
  const others: FileInput[] = [];
  if (flags.resource ?? flags.rowPath) return { sboms: [], others: [...paths] };
  if (paths.indexOf('-') !== paths.lastIndexOf('-'))
    throw usage('Standard input ("-") can be named only once.');
  for (const path of paths) {
    const found = path === '-' ? undefined : statSync(path, { throwIfNoEntry: false });
    if (path !== '-' && !found?.isFile() && !found?.isFIFO()) {
      others.push(path);
      continue;
    }
    const [name, stream] = found ? [path, createReadStream(path)] : [STANDARD_INPUT, process.stdin];
    const { head, all } = await peek(stream, isEnough);
    if (await isSbom(head)) {
      const sbom = await readSbom(name, all, flags);
      const earlier = sboms.get(sbom.identifier);
      if (earlier) note(`warning: ${name} replaces ${earlier.name}, whose identifier it has.`);
      sboms.set(sbom.identifier, { name, sbom });
    } else if (!found?.isFile()) others.push({ name, bytes: all });
    else {
      stream.destroy();
      others.push(path);
    }
  }
  return { sboms: Array.from(sboms.values(), ({ sbom }) => sbom), others };
}
