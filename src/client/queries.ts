// Where the HTTP API differs from a handle: it ignores unknown parameters, and pads its responses.
import { TrommelError } from '../errors.js';
import { Fields } from '../plan/fields.js';
import { LIST, QUERY_SPEC, REFERENCE } from '../plan/list-parameters.js';
import type { ParameterTable } from '../plan/parameter.js';
import type { QuerySpec } from '../plan/request.js';
import type { ListResponse } from '../plan/response.js';
import { isEmptyObject } from '../value/json.js';

function checkNames(value: unknown, table: ParameterTable, at: string): void {
  const fields = new Fields(value, Object.keys(table), at, false);
  for (const [name, row] of Object.entries(table)) {
    if (row.type === 'object') checkNames(fields.raw(name), row.members, fields.field(name));
    // JSON would turn NaN into null, which means absent.
    else if (row.type === 'integer') fields.count(name);
  }
}

/** Refuses a member that a query does not have, at any depth. */
export function checkSpec(spec: unknown, at = ''): void {
  const fields = new Fields(spec, QUERY_SPEC, at, false);
  checkNames(fields.raw('list_parameters'), LIST, fields.field('list_parameters'));
  const references = fields.raw('references');
  for (const [index, item] of Array.isArray(references) ? references.entries() : []) {
    const reference = new Fields(item, REFERENCE, `${fields.field('references')}[${index}]`, false);
    checkSpec(reference.raw('query_spec'), reference.field('query_spec'));
  }
}

/** Removes the empty members that the server adds, here and in the results of references. */
export function unpad({ list, group_response }: ListResponse, { references }: QuerySpec): void {
  for (const group of Object.values(group_response?.groups ?? {})) {
    if (isEmptyObject(group.unique_counts)) delete group.unique_counts;
    if (isEmptyObject(group.unique_values)) delete group.unique_values;
  }
  if (!list) return;
  list.response = Object.fromEntries(Object.entries(list.response).filter(([, at]) => at !== null));
  for (const { query_spec } of references ?? []) {
    for (const { meta } of list.objects) {
      const results = (meta as unknown as { references: Record<string, ListResponse> }).references;
      unpad(results[query_spec.return_as || query_spec.kind]!, query_spec);
    }
  }
}

/** A list is sent as a query, whose errors put `list_parameters.` before the name of a parameter. */
export function asListError(error: unknown): never {
  const prefix = 'list_parameters.';
  if (!(error instanceof TrommelError) || !error.field?.startsWith(prefix)) throw error;
  const { code, reason, message, field, position } = error;
  const name = field.slice(prefix.length);
  throw new TrommelError(
    code,
    reason,
    message.replace(field, () => name),
    { field: name, position },
  );
}
