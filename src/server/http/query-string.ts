// The parameters that a URL may carry. Decoding and the OpenAPI document both read these tables.
import { OPERATORS } from '../../aggregate/grouping.js';
import { invalid } from '../../errors.js';
import { INTERVAL_NAMES } from '../../plan/plan-grouping.js';
import { SORT_ORDERS } from '../../plan/plan-query.js';
import type { JsonObject } from '../../value/json.js';
import { shown } from '../../wording.js';

export interface Parameter {
  /** `paths` is comma-separated text, which may also be given by repeating the parameter. */
  readonly type: 'string' | 'paths' | 'boolean' | 'integer';
  readonly description: string;
  readonly choices?: readonly string[];
}

/** Parameters by their full name. The first segment is a prefix that decoding drops. */
export type Parameters = ReadonlyMap<string, Parameter>;

const text = (description: string): Parameter => ({ type: 'string', description });
const paths = (description: string): Parameter => ({ type: 'paths', description });
const flag = (description: string): Parameter => ({ type: 'boolean', description });
const count = (description: string): Parameter => ({ type: 'integer', description });
const oneOf = (choices: readonly string[], description: string): Parameter => ({
  ...text(description),
  choices,
});

const table = (prefix: string, parameters: Record<string, Parameter>): Parameters =>
  new Map(Object.entries(parameters).map(([name, parameter]) => [`${prefix}.${name}`, parameter]));

const mask = paths('The fields to return. The default is all.');
const uuids = flag('Lists the uuids in each group.');
const valueField = text("The path whose numbers make each group's aggregation_value.");
const operator = oneOf(OPERATORS, 'How those numbers are combined. The default is sum.');

export const LIST_PARAMETERS = table('list_parameters', {
  filter: text('Which objects to keep.'),
  mask,
  traverse: flag('Includes the namespaces below this one.'),
  count: flag('Gives the number of matches in place of the objects.'),
  page_size: count('Objects in a page: 100 by default, 500 at most.'),
  page_token: count('The offset at which the page starts.'),
  page_id: text('The uuid after which the page starts.'),
  disable_pagination: flag('Gives one page, with no way on to the next.'),
  ci_run_uuid: text('Keeps only objects with this context.id.'),
  action: text('Accepted, with no effect.'),
  'sort.path': paths('The paths to sort by, each with an optional asc or desc.'),
  'sort.order': oneOf(SORT_ORDERS, 'The default is ascending.'),
  'group.aggregation_paths': paths('The paths to group by.'),
  'group.show_aggregation_uuids': uuids,
  'group.unique_count_paths': paths('Paths whose distinct values are counted in each group.'),
  'group.unique_value_paths': paths('Paths whose distinct values are listed in each group.'),
  'group.unwind': flag('Groups by each element of a list, not by the whole list.'),
  'group.limit': count('Keeps only this many groups, largest first.'),
  'group.aggregation_value_field': valueField,
  'group.aggregation_operator': operator,
  'group_by_time.aggregation_paths': paths('The paths whose times choose the buckets.'),
  'group_by_time.show_aggregation_uuids': uuids,
  'group_by_time.interval': oneOf(INTERVAL_NAMES, 'The unit of a bucket. The default is a day.'),
  'group_by_time.group_size': count('Intervals in a bucket. The default is 1.'),
  'group_by_time.start_time': text('The earliest time that counts.'),
  'group_by_time.end_time': text('The latest time that counts. The default is now.'),
  'group_by_time.mode': oneOf(['count', 'sum'], 'With sum, counts and values are cumulative.'),
  'group_by_time.aggregation_value_field': valueField,
  'group_by_time.aggregation_operator': operator,
});

export const GET_PARAMETERS = table('get_parameters', { mask });

export const DELETE_PARAMETERS = table('delete_parameters', {
  force: flag('Deletes a Namespace with all that it holds.'),
});

function booleanOf(value: string, field: string): boolean {
  if (/^(?:true|t|1)$/i.test(value)) return true;
  if (/^(?:false|f|0)$/i.test(value)) return false;
  const message = `${field} must be true or false, not ${shown(value)}.`;
  throw invalid('INVALID_PARAMETER', message, { field });
}

/** The known parameters of a query string, nested. The engine checks all but the booleans. */
export function decodeQuery(query: string, known: Parameters): JsonObject {
  const given = new Map<string, string>();
  for (const [field, value] of new URLSearchParams(query)) {
    const type = known.get(field)?.type;
    const earlier = given.get(field);
    if (type === undefined || value === '' || value === earlier) continue;
    if (earlier !== undefined && type !== 'paths') {
      // Dropping one of two filters would silently widen the answer.
      throw invalid('INVALID_PARAMETER', `${field} is given twice.`, { field });
    }
    given.set(field, earlier === undefined ? value : `${earlier},${value}`);
  }
  const decoded: JsonObject = {};
  for (const [field, value] of given) {
    const [, outer, inner] = field.split('.') as [string, string, string?];
    const owner = inner === undefined ? decoded : ((decoded[outer] ??= {}) as JsonObject);
    owner[inner ?? outer] = known.get(field)!.type === 'boolean' ? booleanOf(value, field) : value;
  }
  return decoded;
}
