// Documents are written in pieces, so that a large one does not hold the thread.
import { createHash } from 'node:crypto';
import { STEP, type Pace } from '../../pace.js';

/** What makes one copy of a document differ from another of the same content. */
export interface Stamp {
  /** In whole seconds, as SPDX needs it. */
  readonly time: string;
  /** A `urn:uuid:…` */
  readonly serial: string;
}

export interface Draft {
  head(stamp: Stamp): string;
  readonly body: Iterable<string>;
}

const CHUNK_LENGTH = 64 * 1024;

/** The serial is a hash of the text, so the same resources at the same time give the same document. */
export async function finishDraft({ head, body }: Draft, now: Date, pace: Pace): Promise<string[]> {
  const time = now.toISOString().replace(/\.\d+/, '');
  const hash = createHash('sha256').update(head({ time, serial: '' }));
  const chunks = [''];
  let [chunk, pieces] = ['', 0];
  for (const piece of body) {
    if ((chunk += piece).length < CHUNK_LENGTH && ++pieces % STEP !== 0) continue;
    hash.update(chunk);
    chunks.push(chunk);
    chunk = '';
    await pace.rest();
  }
  const hex = hash.update(chunk).digest('hex');
  const serial = hex.replace(/(.{8})(.{4})(.{3})(.{3})(.{12}).*/, 'urn:uuid:$1-$2-5$3-8$4-$5');
  chunks[0] = head({ time, serial });
  chunks.push(chunk);
  return chunks;
}

export function* mapped<From, To>(items: Iterable<From>, to: (item: From) => To): Iterable<To> {
  for (const item of items) yield to(item);
}

/** The start of a JSON object, to which `jsonList` adds members. */
export const jsonHead = (members: object): string => JSON.stringify(members, null, 2).slice(0, -2);

/** A member that holds a list, with one item a line. */
export function* jsonList(name: string, items: Iterable<object>): Iterable<string> {
  yield `,\n  "${name}": [`;
  let comma = '';
  for (const item of items) {
    yield `${comma}\n    ${JSON.stringify(item)}`;
    comma = ',';
  }
  yield comma ? '\n  ]' : ']';
}

/** Replaces what XML cannot hold, and what a terminal would take as a command. */
export const withoutControls = (text: string): string =>
  text.replace(/[^\P{Cc}\t\n\r]|[\p{Cs}\ufffe\uffff]/gu, '\ufffd');

/** A text on one line. */
export const oneLine = (text: string): string =>
  withoutControls(text).replace(/[\t\n\r\u2028\u2029]+/g, ' ');

const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const escaped = (char: string): string => ESCAPES[char] ?? `&#${char.charCodeAt(0)};`;

/** Text for the content of an XML or HTML element. */
export const escapeText = (text: string): string =>
  withoutControls(text).replace(/[&<>\r]/g, escaped);

export const escapeAttribute = (text: string): string =>
  escapeText(text).replace(/["\t\n]/g, escaped);
