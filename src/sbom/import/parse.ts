// Tells what kind of document a text is, and reads it.
import type { Work } from '../../pace.js';
import { isObject, type Json } from '../../value/json.js';
import { sha256 } from '../licenses.js';
import { unsupportedFormat } from '../request.js';
import type { OnInvalid, ParsedSbom } from './collector.js';
import { parseCycloneDxXml } from './cyclonedx-xml.js';
import { readCycloneDx } from './cyclonedx.js';
import { badDocument, Place } from './place.js';
import { readSpdx } from './spdx.js';

/** Where JSON text goes wrong. V8 gives an offset for some faults, and only an excerpt for others. */
function faultOffset(text: string, message: string): number {
  const given = /at position (\d+)/.exec(message);
  if (given) return Number(given[1]);
  const excerpt = /^Unexpected token '.', (\.{3})?"(.*)"(?:\.{3})? is not valid JSON$/s.exec(
    message,
  );
  if (!excerpt) return text.length;
  const start = Math.max(0, text.indexOf(excerpt[2]!));
  return excerpt[1] ? start + 10 : start;
}

function parseJsonDocument(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch (cause) {
    const { message } = cause as Error;
    const offset = faultOffset(text, message);
    let line = 1;
    for (let at = -1; (at = text.indexOf('\n', at + 1)) >= 0 && at < offset;) line++;
    throw badDocument(`line ${line}: It is not JSON: ${message}`, undefined, cause);
  }
}

export function* parseSbom(given: string, onInvalid: OnInvalid): Work<ParsedSbom> {
  const text = given.replace(/^\ufeff/, '');
  const hash = (): string => sha256(text);
  if (/^\s*</.test(text)) {
    return yield* readCycloneDx(new Place(yield* parseCycloneDxXml(text)), hash, onInvalid);
  }
  if (/^SPDXVersion:/m.test(text.slice(0, 4096))) {
    throw unsupportedFormat('spec.spdx', 'SPDX is imported from JSON, not from tag-value.');
  }
  const whole = parseJsonDocument(text);
  yield;
  // GitHub's API answers with the document under `sbom`.
  const value = isObject(whole) && Object.keys(whole).join() === 'sbom' ? whole.sbom : whole;
  const read = !isObject(value)
    ? undefined
    : value.bomFormat === 'CycloneDX'
      ? readCycloneDx
      : 'spdxVersion' in value && readSpdx;
  if (read) return yield* read(new Place(value), hash, onInvalid);
  throw badDocument('It has neither "bomFormat": "CycloneDX" nor the "spdxVersion" of SPDX 2.');
}
