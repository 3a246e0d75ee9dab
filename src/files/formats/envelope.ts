import { isObject, own, type Json, type JsonObject } from '../../value/json.js';
import type { Path } from '../../value/path.js';
import { shown } from '../../wording.js';
import { Byte } from '../../json/bytes.js';
import type { Brackets } from './brackets.js';
import { tryParseJson } from '../../json/try-parse.js';

/** What a response says of the kind of its rows. */
export interface Envelope {
  readonly type: string | undefined;
  readonly kind: string | undefined;
}

type Level = 'top' | 'spec' | 'response' | 'list';

/** The keys that lead from a response down to its list. */
const NEXT_LEVEL: Record<Level, ReadonlyMap<string, Level>> = {
  top: new Map([
    ['list', 'list'],
    ['spec', 'spec'],
    ['query_response', 'response'],
  ]),
  spec: new Map([['query_response', 'response']]),
  response: new Map([['list', 'list']]),
  list: new Map(),
};

/** A value that has none of these paths is a plain row. */
export const RESPONSE_PATHS: readonly Path[] = [
  ['list'],
  ['spec', 'query_response'],
  ['query_response'],
  ['count_response'],
  ['group_response'],
  ['details'],
];

/** An object with a uuid and such a `meta` is a row, even if it holds a response. */
function namesRowKind(meta: Json | undefined): boolean {
  const kind = text(member(meta, 'kind'));
  return !!kind && kind !== 'Query';
}

/** Where the rows of a response start, and how many objects are open round their list. */
export interface RowsAt {
  readonly at: number;
  readonly depth: number;
}

/** Looks for `list.objects` in the object that opens at `at`, in the bytes that have arrived. */
export function findRows(
  json: Brackets<Buffer>,
  at: number,
  end: number,
  level: Level = 'top',
  depth = 1,
): RowsAt | undefined {
  const { bytes } = json;
  let isResource = false;
  let hasKind = false;
  do {
    const keyAt = json.skipSpace(at + 1, end);
    const keyEnd = bytes[keyAt] === Byte.QUOTE ? json.endOfString(keyAt, end) : -1;
    if (keyEnd < 0 || bytes[(at = json.skipSpace(keyEnd, end))] !== Byte.COLON) return undefined;
    const key = bytes.toString('latin1', keyAt + 1, keyEnd - 1);
    if ((at = json.skipSpace(at + 1, end)) >= end) return undefined;
    if (level === 'list' && key === 'objects' && bytes[at] === Byte.OPEN_LIST) {
      return { at: at + 1, depth };
    }
    isResource ||= key === 'uuid';
    if (isResource && hasKind) return undefined;
    const next = isResource && key === 'list' ? undefined : NEXT_LEVEL[level].get(key);
    const found =
      next && bytes[at] === Byte.OPEN_OBJECT && findRows(json, at, end, next, depth + 1);
    if (found) return found;
    const start = at;
    at = json.endOfValue(at, end);
    if (key === 'meta' && at >= 0)
      hasKind = namesRowKind(tryParseJson(bytes.toString('utf8', start, at)));
  } while (at >= 0 && bytes[(at = json.skipSpace(at, end))] === Byte.COMMA);
  return undefined;
}

/** Here a `null` counts as absent. */
const member = (value: Json | undefined, key: string): Json | undefined =>
  isObject(value) ? (own(value, key) ?? undefined) : undefined;

const queryResponseOf = (value: Json): Json | undefined =>
  member(member(value, 'spec'), 'query_response') ?? member(value, 'query_response');

const text = (value: Json | undefined): string | undefined =>
  typeof value === 'string' ? value : undefined;

export function envelopeOf(value: Json): Envelope {
  return {
    type: text(member(queryResponseOf(value) ?? value, '@type')),
    kind: text(member(member(member(value, 'spec'), 'query_spec'), 'kind')),
  };
}

/** A cheap test that is true for every response, and for few rows. */
export function mayBeResponse(value: JsonObject): boolean {
  const found = value.list ?? value.count_response ?? value.group_response ?? value.details;
  if (found === undefined && queryResponseOf(value) === undefined) return false;
  return value.uuid === undefined || !namesRowKind(value.meta);
}

/** The problem to report for a count, group or error response, which must not pass for an empty page. */
export function whyNoRows(value: Json): string | undefined {
  const response = queryResponseOf(value) ?? (member(value, 'uuid') ? undefined : value);
  const groups = member(response, 'group_response');
  const grouped = member(response, 'list') ? member(groups, 'groups') : groups;
  const what = grouped ? 'group' : member(response, 'count_response') && 'count';
  if (what) {
    return `This is a ${what} response, which holds no rows. Export the list without ${what}.`;
  }
  const isError =
    isObject(value) &&
    Object.keys(value).length === 3 &&
    typeof value.code === 'number' &&
    typeof value.message === 'string' &&
    Array.isArray(value.details);
  return isError
    ? `This is an error response, which holds no rows: ${shown(value.message)}`
    : undefined;
}

/** Whether a value is a list response that leaves its empty `objects` out. */
export function isEmptyPage(value: JsonObject): boolean {
  const response = queryResponseOf(value);
  const list = member(response ?? value, 'list');
  if (list === undefined) return isObject(response);
  if (!isObject(list) || (!response && own(value, 'uuid') !== undefined)) return false;
  return Object.entries(list).every(([key, held]) => key === 'response' || held === null);
}
