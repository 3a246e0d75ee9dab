import { invalid } from '../errors.js';
import { shown } from '../wording.js';

/** The keys that lead to a value. */
export type Path = readonly string[];

const PLAIN_KEY = /[\p{L}\p{M}\p{N}_@$-]+/uy;

/** Something read from a text, and the offset just past it. */
export interface Scanned<T> {
  readonly value: T;
  readonly end: number;
}

/**
 * Reads the quoted text that opens at `start`, or nothing if it never closes. A backslash escapes
 * only a backslash or the closing quote; any other stays, so that a regex needs no doubling.
 */
export function scanQuoted(text: string, start: number): Scanned<string> | undefined {
  const quote = text[start];
  let value = '';
  let copied = start + 1;
  for (let at = copied; at < text.length; at++) {
    if (text[at] === quote) return { value: value + text.slice(copied, at), end: at + 1 };
    if (text[at] === '\\' && (text[at + 1] === quote || text[at + 1] === '\\')) {
      value += text.slice(copied, at);
      copied = ++at;
    }
  }
  return undefined;
}

/** Any text in double quotes, as `scanQuoted` reads it back. */
export function quote(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&')}"`;
}

function scanKey(text: string, start: number): Scanned<string> | undefined {
  if (text[start] === '"') return scanQuoted(text, start);
  PLAIN_KEY.lastIndex = start;
  const [value] = PLAIN_KEY.exec(text) ?? [];
  return value === undefined ? undefined : { value, end: start + value.length };
}

/** Whether a path names a key of `meta.annotations`. */
export const isAnnotation = (path: Path): boolean =>
  path.length > 2 && path[0] === 'meta' && path[1] === 'annotations';

/** Reads the longest path that starts at `start`, or nothing if no key does. */
export function scanPath(text: string, start: number): Scanned<Path> | undefined {
  const keys: string[] = [];
  let end = start;
  for (let key = scanKey(text, start); key;) {
    keys.push(key.value);
    end = key.end;
    key = text[end] === '.' ? scanKey(text, end + 1) : undefined;
  }
  if (keys.length === 0) return undefined;
  // Annotation keys hold dots, and clients do not quote them.
  const annotation = keys.length > 3 && isAnnotation(keys);
  return { value: annotation ? ['meta', 'annotations', keys.slice(2).join('.')] : keys, end };
}

/** A slice of a request's text is several times slower to compare or look up than a property name. */
export function interned(text: string): string {
  return Object.keys({ [text]: 0 })[0]!;
}

/** A path as text that reads back as the same path. */
export function printPath(path: Path): string {
  const isPlain = (key: string): boolean => key[0] !== '"' && scanKey(key, 0)?.end === key.length;
  return path.map((key) => (isPlain(key) ? key : quote(key))).join('.');
}

/** Splits at commas outside double quotes. Items are trimmed, and blank ones dropped. */
export function splitList(text: string): string[] {
  const items: string[] = [];
  let start = 0;
  for (let at = 0; at <= text.length; at++) {
    if (text[at] === '"') at = (scanQuoted(text, at)?.end ?? text.length) - 1;
    else if (at === text.length || text[at] === ',') {
      items.push(text.slice(start, at).trim());
      start = at + 1;
    }
  }
  return items.filter((item) => item !== '');
}

/** Reads a text that is one whole path. `field` names the parameter in the error. */
export function parsePath(text: string, field = 'path'): Path {
  const trimmed = text.trim();
  const scanned = scanPath(trimmed, 0);
  if (scanned?.end === trimmed.length) return scanned.value;
  const message =
    `${field}: ${shown(text)} is not a path. A path is keys joined by dots; ` +
    'a key with anything but letters, digits and _ @ $ - goes in double quotes.';
  throw invalid('INVALID_PATH', message, { field });
}

export function startsWith(path: readonly unknown[], prefix: readonly unknown[]): boolean {
  return prefix.length <= path.length && prefix.every((key, at) => key === path[at]);
}

/** Whether one of two paths leads into the other. */
export const overlaps = (a: Path, b: Path): boolean => startsWith(a, b) || startsWith(b, a);
