import { canonicalJson, isObject, type Json, type Scalar } from './json.js';
import { compareNumeric, isNumberText } from './number.js';
import { compareText } from './text.js';
import { timeMs, timeNs } from './time.js';
import { compareVersions, parseVersion, type Version } from './version.js';

/** The classes of sort keys, least first. */
export const Band = {
  NONE: 0,
  BOOLEAN: 1,
  NUMBER: 2,
  TIME: 3,
  DECLARED: 4,
  VERSION: 5,
  TEXT: 6,
} as const;
export type Band = (typeof Band)[keyof typeof Band];

/** A scalar, read once so that comparing it many times is cheap. */
export interface SortKey {
  readonly band: Band;
  /** Orders keys within a band; a tie is settled by `value`. */
  readonly rough: number;
  readonly value: Scalar | undefined;
  readonly version?: Version;
}

/** How texts sort before the usual rules apply: in a kind's own order for a path, or as versions. */
export type Collation = readonly string[] | 'version';

export function sortKey(value: Scalar | undefined, collation: Collation): SortKey {
  if (value === undefined) return { band: Band.NONE, rough: 0, value };
  if (typeof value === 'boolean') return { band: Band.BOOLEAN, rough: Number(value), value };
  if (typeof value === 'number') return { band: Band.NUMBER, rough: value, value };
  const version = collation === 'version' && parseVersion(value);
  if (version) return { band: Band.VERSION, rough: 0, value, version };
  const place = collation === 'version' ? -1 : collation.indexOf(value);
  if (place >= 0) return { band: Band.DECLARED, rough: place, value };
  if (isNumberText(value)) return { band: Band.NUMBER, rough: Number(value), value };
  const ms = timeMs(value);
  if (!Number.isNaN(ms)) return { band: Band.TIME, rough: ms, value };
  return { band: Band.TEXT, rough: 0, value };
}

/** The one ascending order of scalars, which every store agrees with. */
export function compareKeys(a: SortKey, b: SortKey): number {
  if (a.band !== b.band) return a.band - b.band;
  if (a.rough !== b.rough) return a.rough < b.rough ? -1 : 1;
  switch (a.band) {
    case Band.NUMBER:
      return compareNumeric(a.value as number | string, b.value as number | string);
    case Band.TIME:
      return timeNs(a.value as string) - timeNs(b.value as string);
    case Band.VERSION:
      return compareVersions(a.version!, b.version!);
    case Band.TEXT:
      return compareText(a.value as string, b.value as string);
    default:
      return 0;
  }
}

/** The key that an object sorts by: its least scalar when ascending, its greatest when descending. */
export function extremeKey(
  reached: readonly unknown[],
  descending: boolean,
  collation: Collation,
): SortKey {
  let best: SortKey | undefined;
  for (const value of reached) {
    if (typeof value === 'object') continue;
    const key = sortKey(value as Scalar | undefined, collation);
    if (key.band === Band.NONE) continue;
    if (!best || compareKeys(key, best) * (descending ? -1 : 1) < 0) best = key;
  }
  return best ?? sortKey(undefined, collation);
}

/** A value that is no list, with its key. A map has none. */
export interface Ranked {
  readonly value: Json;
  readonly key: SortKey | undefined;
}

export function ranked(value: Json, collation: Collation): Ranked {
  if (isObject(value)) return { value, key: undefined };
  return { value, key: sortKey((value ?? undefined) as Scalar | undefined, collation) };
}

/** An order in which no two distinct values tie: sort order, maps last, and equal keys by JSON text. */
export function compareRanked(a: Ranked, b: Ranked): number {
  const order = a.key && b.key ? compareKeys(a.key, b.key) : Number(!a.key) - Number(!b.key);
  if (order !== 0 || a.value === b.value) return order;
  return compareText(canonicalJson(a.value), canonicalJson(b.value));
}
