import { parseWithin, type ParseContext } from '../filter/parse.js';
import { filterSource } from '../filter/syntax-error.js';
import { allOf, conditionsOf, EVERYTHING, type Filter } from '../filter/tree.js';
import { pastLimit, type Limits } from '../limits.js';
import { byteLength, longerThan } from '../value/text.js';
import type { Fields } from './fields.js';

/** Parses each filter of a list alone. The limits of one filter hold for them together. */
function filtersIn(texts: readonly string[], field: string, context: ParseContext): Filter[] {
  const { limits } = context;
  if (texts.length > limits.filterConditions)
    throw pastLimit(limits, 'filterConditions', { field });
  let [bytes, conditions] = [0, 0];
  return texts.map((text, i) => {
    if (longerThan(text, limits.filterBytes - bytes))
      throw pastLimit(limits, 'filterBytes', { field });
    const { tree } = parseWithin(filterSource(text, `${field}[${i}]`), context);
    bytes += byteLength(text);
    conditions += conditionsOf(tree).length;
    if (conditions > limits.filterConditions)
      throw pastLimit(limits, 'filterConditions', { field });
    return tree;
  });
}

/** The filters of a member that holds one or a list, without the blank ones. All must hold. */
export function filtersAt<Name extends string>(
  fields: Fields<Name>,
  name: Name,
  context: ParseContext,
): Filter[] {
  const [given = [], field] = [fields.raw(name), fields.field(name)];
  let filters: Filter[];
  if (typeof given === 'string') filters = [parseWithin(filterSource(given, field), context).tree];
  else if (Array.isArray(given) && Array.from(given).every((text) => typeof text === 'string')) {
    filters = filtersIn(given, field, context);
  } else throw fields.wrong(name, 'text or a list of texts');
  return filters.filter((filter) => filter !== EVERYTHING);
}

/** A filter that guards a write or a caller's rows. A blank one would allow everything, so it is refused. */
export function guardAt<Name extends string>(
  fields: Fields<Name>,
  name: Name,
  limits: Limits,
): Filter {
  const filters = filtersAt(fields, name, { limits, spent: { regexCost: 0 } });
  if (filters.length === 0) throw fields.wrong(name, 'a filter that is not blank');
  return allOf(filters);
}
