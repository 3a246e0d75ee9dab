import { isObject, type JsonObject } from '../value/json.js';
import type { Path } from '../value/path.js';
import { LAST_MS, timeMs } from '../value/time.js';
import type { Context } from './context.js';

const SET_IN_META = [
  'kind',
  'version',
  'create_time',
  'update_time',
  'upsert_time',
  'created_by',
  'updated_by',
  'references',
];

/** The fields that only the engine sets. */
export const ENGINE_PATHS: readonly Path[] = [
  ['uuid'],
  ['tenant_meta'],
  ...SET_IN_META.map((key) => ['meta', key]),
  ['context', 'will_be_deleted_at'],
];

function without(object: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

/** A body as a new object of a namespace. A section of the wrong type is left for validation. */
export function stampCreated(
  context: Context,
  kind: string,
  namespace: string,
  body: JsonObject,
  author: string | undefined,
): JsonObject & { uuid: string } {
  const now = context.now();
  const time = now.toISOString();
  const object: JsonObject & { uuid: string } = {
    uuid: context.newUuid(now),
    tenant_meta: { ...(isObject(body.tenant_meta) && body.tenant_meta), namespace },
    ...without(body, ['uuid', 'tenant_meta']),
  };
  const meta = body.meta ?? {};
  if (isObject(meta)) {
    object.meta = {
      ...without(meta, SET_IN_META),
      kind,
      version: 'v1',
      create_time: time,
      update_time: time,
      upsert_time: time,
      ...(author !== undefined && { created_by: author, updated_by: author }),
    };
  }
  if (isObject(body.context)) object.context = without(body.context, ['will_be_deleted_at']);
  return object;
}

export function stampUpdated(
  object: JsonObject,
  now: Date,
  author: string | undefined,
): JsonObject {
  const meta: JsonObject = { ...(isObject(object.meta) && object.meta) };
  // `update_time` rises with every update, even within a millisecond, so that a writer can tell a stale copy.
  const last = typeof meta.update_time === 'string' ? timeMs(meta.update_time) : NaN;
  meta.update_time = (
    last >= now.getTime() && last < LAST_MS ? new Date(last + 1) : now
  ).toISOString();
  if (author === undefined) delete meta.updated_by;
  else meta.updated_by = author;
  return { ...object, meta };
}
