// Responses as JSON text in pieces, so that a large one neither blocks the thread nor needs one
// string.
import type { Group } from '../../aggregate/group-response.js';
import { JsonText } from '../../json/json-text.js';
import type { QuerySpec } from '../../plan/request.js';
import type { ListResponse, QueryResponse } from '../../plan/response.js';
import { isEmptyObject, isObject, own, put, type Json, type JsonObject } from '../../value/json.js';
import { CHUNK_BYTES } from './server-limits.js';

/** The pieces of a response's text, plain or compact. A large one is asked for twice. */
export type ResponseBody = (compact: boolean) => Iterable<string>;

/** Even if small objects are followed by the largest, a batch's text leaves room on the heap. */
const MAX_BATCH = 8;

const isEmpty = (value: Json): boolean =>
  value === null || (Array.isArray(value) ? value.length === 0 : isEmptyObject(value));

/** Drops members that are `null`, `[]` or `{}`, or that become so. List elements keep their places. */
function compacted(value: Json): Json {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(compacted);
  const result: JsonObject = {};
  for (const key of Object.keys(value)) {
    const member = compacted(value[key]!);
    if (!isEmpty(member)) put(result, key, member);
  }
  return result;
}

function compactObject(object: object): JsonObject {
  const result = compacted(object as JsonObject) as JsonObject;
  // Clients read members of `spec` without checking that it exists.
  if (own(object as JsonObject, 'spec') !== undefined) result.spec ??= {};
  return result;
}

function objectText(object: object, compact: boolean): string {
  if (!(object instanceof JsonText))
    return JSON.stringify(compact ? compactObject(object) : object);
  return compact ? objectText(JSON.parse(object.json) as JsonObject, true) : object.json;
}

/** One object. */
export const objectBody =
  (object: object): ResponseBody =>
  (compact) => [objectText(object, compact)];

/** A document that is the same in plain and compact form. */
export const fixedBody =
  (document: object): ResponseBody =>
  () => [JSON.stringify(document)];

/** An object with `inner` in place of whatever it has at `path`. */
export const nestedBody = (
  object: JsonObject,
  path: readonly string[],
  inner: ResponseBody,
): ResponseBody =>
  function* (compact) {
    const [key, ...rest] = path as [string, ...string[]];
    const { [key]: member, ...others } = object;
    const text = objectText(others, compact);
    yield `${text.slice(0, -1)}${text === '{}' ? '' : ','}${JSON.stringify(key)}:`;
    const within = isObject(member) ? member : {};
    yield* (rest.length > 0 ? nestedBody(within, rest, inner) : inner)(compact);
    yield '}';
  };

/** A JSON list of objects. A call of `stringify` for each would take a quarter longer. */
export const objectsBody = (objects: readonly JsonObject[]): ResponseBody =>
  function* (compact) {
    yield '[';
    for (let start = 0, size = 1; start < objects.length;) {
      const batch = objects.slice(start, start + size);
      // `join` would copy the texts, which are copied anyway when they are sent.
      const text = batch.some((object) => object instanceof JsonText)
        ? batch.map((object) => objectText(object, compact)).reduce((a, b) => `${a},${b}`)
        : JSON.stringify(compact ? batch.map(compactObject) : batch).slice(1, -1);
      yield (start > 0 ? ',' : '') + text;
      start += size;
      size = Math.min(MAX_BATCH, Math.ceil((size * CHUNK_BYTES) / text.length));
    }
    yield ']';
  };

const parentsBody = (objects: readonly JsonObject[], spec: QuerySpec): ResponseBody =>
  function* (compact) {
    yield '[';
    for (const [index, object] of objects.entries()) {
      if (index > 0) yield ',';
      yield* withReferences(object, spec)(compact);
    }
    yield ']';
  };

/** The query determines which members are reference results. Lookalikes are stored data. */
function withReferences(object: JsonObject, spec: QuerySpec): ResponseBody {
  const results = (object.meta as JsonObject).references as unknown as Record<
    string,
    QueryResponse
  >;
  return nestedBody(object, ['meta', 'references'], function* (compact) {
    for (const [index, { query_spec }] of spec.references!.entries()) {
      const key = query_spec.return_as || query_spec.kind;
      yield `${index === 0 ? '{' : ','}${JSON.stringify(key)}:`;
      yield* listBody(results[key]!, query_spec)(compact);
    }
    yield '}';
  });
}

function* groupsText(groups: Record<string, Group>, compact: boolean): Iterable<string> {
  let comma = '';
  for (const key of Object.keys(groups)) {
    const { unique_counts = {}, unique_values = {} } = groups[key]!;
    const text = objectText({ ...groups[key], unique_counts, unique_values }, compact);
    yield `${comma}${JSON.stringify(key)}:${text}`;
    comma = ',';
  }
}

/** A list or query response. The plain form includes the empty members that clients expect. */
export const listBody = (response: ListResponse, spec?: QuerySpec): ResponseBody =>
  function* (compact) {
    const { list, group_response, summary_response, ...others } = response;
    const head = JSON.stringify(others).slice(0, -1);
    yield head === '{' || !(list ?? group_response ?? summary_response) ? head : `${head},`;
    if (list) {
      const last = compact ? {} : { next_page_token: null, next_page_id: null };
      yield '"list":{"objects":';
      const { objects } = list;
      yield* (spec?.references?.length ? parentsBody(objects, spec) : objectsBody(objects))(
        compact,
      );
      yield `,"response":${JSON.stringify({ ...last, ...list.response })}}`;
    } else if (group_response) {
      yield '"group_response":{"groups":{';
      yield* groupsText(group_response.groups, compact);
      yield '}}';
    } else if (summary_response) {
      yield '"summary_response":{"rows":';
      yield* objectsBody(summary_response.rows)(compact);
      yield '}';
    }
    yield '}';
  };
