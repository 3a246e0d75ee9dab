// Rules out the row groups whose least and greatest values show that a filter matches none of their rows.
import type { RowGroup, SchemaElement, SchemaTree } from 'hyparquet';
import type { Selection } from '../../executors/stream/pass.js';
import type { PathCondition, Filter } from '../../filter/tree.js';
import { valueTest } from '../../filter/value-test.js';
import type { Json, Scalar } from '../../value/json.js';
import { compareText } from '../../value/text.js';
import { converted, isDecodedHere, leafConverter } from './parquet-values.js';

type GroupTest = (group: RowGroup) => boolean;

const ANY_GROUP: GroupTest = () => true;

/** How a column's values are ordered, if its statistics go by the same order as a filter. */
function orderOf({ type, converted_type, logical_type }: SchemaElement) {
  const name = logical_type?.type ?? converted_type ?? '';
  if (/^(?:TIMESTAMP|DATE)/.test(name)) return 'time';
  if (name === 'STRING' || name === 'UTF8') return 'text';
  return /^(?:INT32|INT64|FLOAT|DOUBLE)$/.test(type ?? '') ? 'number' : undefined;
}

/** Whether a condition can hold for a value from `least` to `greatest`. */
function boundsTest(
  condition: PathCondition,
  order: 'time' | 'text' | 'number',
  { now }: Selection,
): ((least: Scalar, greatest: Scalar) => boolean) | undefined {
  const { holds, negated, candidates, time } = valueTest(condition, now);
  if (negated) return undefined;
  if (candidates && order !== 'time') {
    const isAtMost = (a: Scalar, b: Scalar): boolean =>
      typeof a === typeof b && (order === 'text' ? compareText(String(a), String(b)) <= 0 : a <= b);
    return (least, greatest) =>
      candidates.some((value) => isAtMost(least, value) && isAtMost(value, greatest));
  }
  const isRange = condition.kind === 'compare' && /^[<>]/.test(condition.operator);
  if (!isRange || !(order === 'number' || (order === 'time' && time))) return undefined;
  return (least, greatest) => holds(least) || holds(greatest);
}

/** Gives a test that is true for each row group that may hold a row of the selection. */
export function rowGroupTest(
  nodes: readonly SchemaTree[],
  selection: Selection | undefined,
): GroupTest {
  const conditionTest = (condition: PathCondition): GroupTest => {
    const key = JSON.stringify(condition.path);
    const node = nodes.find(({ path }) => JSON.stringify(path) === key);
    const order = node && !isDecodedHere(node.element) && orderOf(node.element);
    const test = order && boundsTest(condition, order, selection!);
    if (!test) return ANY_GROUP;
    const convert = leafConverter(node, () => {});
    const toJson = (value: unknown): Json => converted(value ?? null, convert);
    // Not a long integer, which becomes text, nor text that a writer has cut inside a character.
    const isBound = (value: Json): value is Scalar =>
      order === 'number'
        ? typeof value === 'number'
        : typeof value === 'string' && !value.includes('\ufffd');
    return ({ columns }) => {
      const chunk = columns.find(
        ({ meta_data }) => JSON.stringify(meta_data?.path_in_schema) === key,
      );
      const { min_value, max_value } = chunk?.meta_data?.statistics ?? {};
      const [least, greatest] = [toJson(min_value), toJson(max_value)];
      return !isBound(least) || !isBound(greatest) || test(least, greatest);
    };
  };
  const filterTest = (filter: Filter): GroupTest => {
    if (filter.kind === 'compare' || filter.kind === 'member') return conditionTest(filter);
    if (filter.kind !== 'and' && filter.kind !== 'or') return ANY_GROUP;
    const tests = filter.operands.map(filterTest);
    return (group) => tests[filter.kind === 'and' ? 'every' : 'some']((test) => test(group));
  };
  return selection ? filterTest(selection.filter) : ANY_GROUP;
}
