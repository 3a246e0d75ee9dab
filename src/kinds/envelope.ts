import type { QueryResponse } from '../plan/response.js';
import type { JsonObject } from '../value/json.js';
import { CONTEXT_TYPES } from './enums.js';
import { MAX_BYTES, schema, type Infer, type Schema } from './schema.js';

const { any, boolean, known, list, map, number, object, string, time } = schema;

/** An interface as a type alias, since only the latter is assignable to `JsonObject`. */
type PlainType<T> = T extends JsonObject ? T : { [K in keyof T]: PlainType<T[K]> };

const NOT_EMPTY = { minLength: 1 };
const READ_ONLY = { readOnly: true };

const meta = object(
  {
    name: string(NOT_EMPTY),
    description: string({ [MAX_BYTES]: 1023 }),
    annotations: map(string({ [MAX_BYTES]: 16_384 }), {
      propertyNames: { pattern: '^[A-Za-z0-9_.-]+$' },
    }),
    tags: list(string()),
    parent_kind: string(),
    parent_uuid: string(),
    index_data: object({
      data: list(string()),
      search_score: number(),
      tenant: string(),
      will_be_deleted_at: time(),
    }),
    will_be_deleted_at: time(),
    kind: string(READ_ONLY),
    version: string(READ_ONLY),
    create_time: time(READ_ONLY),
    update_time: time(READ_ONLY),
    upsert_time: time(READ_ONLY),
    created_by: string(READ_ONLY),
    updated_by: string(READ_ONLY),
    references: map(any() as Schema<PlainType<QueryResponse>>, READ_ONLY),
  },
  ['name'],
);

const context = object(
  {
    type: known(CONTEXT_TYPES, NOT_EMPTY),
    id: string(NOT_EMPTY),
    tags: list(string()),
    will_be_deleted_at: time({ ...READ_ONLY, deprecated: true }),
  },
  ['type', 'id'],
);

/** The fields of every kind. */
export const ENVELOPE = {
  uuid: string(READ_ONLY),
  tenant_meta: object({ namespace: string() }, ['namespace']),
  meta,
  spec: object({}),
  context,
  propagate: boolean(),
};

export type Meta = Infer<typeof meta>;
export type ScanContext = Infer<typeof context>;
