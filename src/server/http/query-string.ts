// The parameters that a URL may carry. Decoding and the OpenAPI document both read these tables.
import { invalid } from '../../errors.js';
import { LIST } from '../../plan/list-parameters.js';
import {
  flatParameters,
  withParameter,
  type FlatParameter,
  type ParameterTable,
} from '../../plan/parameter.js';
import { refuseUnsupported } from '../../plan/unsupported.js';
import type { JsonObject } from '../../value/json.js';
import { shown } from '../../wording.js';
import { givenTwice, snakeCase, type Warnings } from './parameter-names.js';

/** Parameters by their full name in a URL, with the nested ones last. */
export type UrlParameters = ReadonlyMap<string, FlatParameter>;

function inUrl(prefix: string, table: ParameterTable): UrlParameters {
  const parameters = flatParameters(table).sort((a, b) => a.path.length - b.path.length);
  return new Map(parameters.map((parameter) => [[prefix, ...parameter.path].join('.'), parameter]));
}

export const LIST_PARAMETERS = inUrl('list_parameters', LIST);

export const GET_PARAMETERS = inUrl('get_parameters', { mask: LIST.mask });

export const DELETE_PARAMETERS = inUrl('delete_parameters', {
  force: { type: 'boolean', description: 'Deletes a Namespace with all that it holds.' },
  if: { type: 'filter', guards: true, description: 'A filter that the stored object must pass.' },
});

function booleanOf(value: string, field: string): boolean {
  if (/^(?:true|t|1)$/i.test(value)) return true;
  if (/^(?:false|f|0)$/i.test(value)) return false;
  const message = `${field} must be true or false, not ${shown(value)}.`;
  throw invalid('INVALID_PARAMETER', message, { field });
}

/** The known parameters of a query string, nested. The engine checks all but the booleans. */
export function decodeQuery(query: string, known: UrlParameters, warnings: Warnings): JsonObject {
  const given = new Map<string, string[]>();
  let names: string[] | undefined;
  for (const [name, value] of new URLSearchParams(query)) {
    const field = known.has(name) ? name : snakeCase(name);
    const { type, guards } = known.get(field) ?? {};
    if (known === LIST_PARAMETERS && /^list_parameters\.search_query\b/.test(field)) {
      refuseUnsupported('search_query', value, 'list_parameters.search_query');
    }
    if (type === undefined) warnings.ignored(name, (names ??= [...known.keys()]));
    const earlier = given.get(field) ?? [];
    if (
      type === undefined ||
      (value === '' && !guards) ||
      (earlier.length === 1 && value === earlier[0])
    )
      continue;
    if (earlier.length > 0 && type !== 'commas' && !guards) {
      // Dropping one of two filters would silently widen the answer.
      throw givenTwice(field);
    }
    earlier.push(value);
    given.set(field, earlier);
  }
  let decoded = {};
  for (const [field, texts] of given) {
    const { type, path, guards } = known.get(field)!;
    const text = guards && texts.length > 1 ? texts : texts.join();
    const value = type === 'boolean' ? booleanOf(texts[0]!, field) : text;
    decoded = withParameter(decoded, path, () => value);
  }
  return decoded;
}
