// Members of the API's queries that Trommel lacks. Each would change the answer, so none is ignored.
import { Code, TrommelError } from '../errors.js';
import { isEmptyObject } from '../value/json.js';

const INSTEAD = {
  with: 'Use references, with keep "matched" to filter by them.',
  search_query: 'Use a filter, such as meta.name matches "(?i)text".',
  connect_operator:
    'References join on equality. Put any other condition in the filter of the reference.',
};

export type Unsupported = keyof typeof INSTEAD;

const EQUALITY = /^(?:(?:\w*OPERATOR_)?(?:UNSPECIFIED|EQ|EQUALS?)|==?)$/i;

/** Refuses any value but those that clients send for a member that they do not use. */
export function refuseUnsupported(name: Unsupported, value: unknown, field: string): void {
  if (!value || isEmptyObject(value) || (Array.isArray(value) && value.length === 0)) return;
  if (name === 'connect_operator' && typeof value === 'string' && EQUALITY.test(value)) return;
  const message = `${field} is not supported. ${INSTEAD[name]}`;
  throw new TrommelError(Code.UNIMPLEMENTED, 'UNSUPPORTED_PARAMETER', message, { field });
}
