import { parseList } from '../filter/parse.js';
import { printExpression } from '../filter/print.js';
import type { Expression } from '../filter/tree.js';
import { Fields } from '../plan/fields.js';
import { sourceOf } from '../plan/plan-columns.js';
import type { ListParameters, QuerySpec } from '../plan/request.js';
import { parsing, selectedNames } from './output/layout.js';

/** Spells out the path of each reference that a sort names by its bare key. A selected column comes first. */
export function withReferenceSort(
  parameters: ListParameters,
  references: QuerySpec['references'],
): ListParameters {
  const { sort, select } = parameters;
  if (!sort || !Array.isArray(references)) return parameters;
  const keys = references.map((each) => each?.query_spec?.return_as || each?.query_spec?.kind);
  const selected = selectedNames(select);
  const spelled = (term: Expression): Expression => {
    const key = term.kind === 'path' && term.path.join('.');
    if (!key || !keys.includes(key) || selected.includes(key)) return term;
    return { kind: 'path', path: ['meta', 'references', key] };
  };
  const source = sourceOf(new Fields(sort, ['path'], 'sort', true), 'path', 'INVALID_PATH');
  const terms = parseList(source, 'sort', parsing()).tree.map(({ expression, direction = '' }) =>
    `${printExpression(spelled(expression))} ${direction}`.trim(),
  );
  return { ...parameters, sort: { ...sort, path: terms.join(', ') } };
}
