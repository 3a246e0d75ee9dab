import { cellOf, expressionsIn } from './naive-expression.js';
import { naiveFilter } from './naive-filter.js';
import { gather } from './naive-groups.js';
import {
  byKey,
  byRank,
  exactSum,
  isMap,
  isNumeric,
  jsonOf,
  orderOf,
  reached,
  uniqueValues,
} from './naive-values.js';

function percentile(numbers, percent) {
  const sorted = numbers.toSorted((a, b) => a - b);
  const rank = (percent * (sorted.length - 1)) / 100;
  const [low, high] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return low + (high - low) * (rank % 1);
}

const ofNumbers = (measure) => (values, order, option) => {
  const numbers = values.filter(isNumeric).map(Number);
  return numbers.length > 0 ? measure(numbers, Number(option)) + 0 : null;
};
const scalarsInOrder = (values, order) => uniqueValues(values, order).filter((one) => !isMap(one));

const MEASURES = {
  count: (values) => values.length,
  distinct: (values, order) => uniqueValues(values, order).length,
  values: uniqueValues,
  sum: ofNumbers(exactSum),
  avg: ofNumbers((numbers) => exactSum(numbers) / numbers.length),
  min: (values, order) => scalarsInOrder(values, order)[0] ?? null,
  max: (values, order) => scalarsInOrder(values, order).at(-1) ?? null,
  median: ofNumbers((numbers) => percentile(numbers, 50)),
  percentile: ofNumbers(percentile),
};

/** A summary's measure columns. Their `values` and `cell` take the members of a group. */
export function measuresOf(kind, summary, now) {
  const measureOf = (name, [operand], [option]) => {
    const order = operand && orderOf(kind, operand);
    const cell = (members) =>
      MEASURES[name](operand ? members.flatMap(operand.values) : members, order, option);
    const keepsValues = ['min', 'max', 'values'].includes(name);
    return {
      cell,
      values: (members) => reached(cell(members), []),
      ...(keepsValues && { keys: operand.keys, versions: operand.versions }),
    };
  };
  return expressionsIn(summary.measures || 'count()', { now, measureOf });
}

/** The rows of a summary whose `having` and `sort` name columns only by their names. */
export function naiveSummary(kind, objects, summary, now) {
  const by = expressionsIn(summary.by, { now });
  const measures = measuresOf(kind, summary, now);
  const columns = [...by, ...measures];
  const keysFor = (object) =>
    by
      .map((column) => uniqueValues(column.values(object), []))
      .map((values) => (values.length > 0 ? values : [null]))
      .reduce((heads, all) => heads.flatMap((head) => all.map((one) => [...head, one])), [[]])
      .map(jsonOf);
  const groups = by.length > 0 ? gather(objects, keysFor) : [['[]', objects]];
  const rows = groups.map(([key, members]) => {
    const measured = measures.map(({ cell, values }) =>
      cell ? cell(members) : cellOf(values(members)),
    );
    const cells = [...JSON.parse(key), ...measured];
    return Object.fromEntries(columns.map(({ as }, i) => [as, cells[i]]));
  });

  const inOwnOrder = ['bucket', 'part', 'bin'].includes(by[0]?.name);
  const usual = inOwnOrder ? [] : [{ as: measures[0].as, direction: 'desc' }];
  const terms = [
    ...(summary.sort ? expressionsIn(summary.sort, {}) : usual).map(({ as, direction }) => {
      const order = orderOf(
        kind,
        columns.find((column) => column.as === as),
      );
      return byKey((row) => reached(row[as], []), direction === 'desc', order);
    }),
    ...by.map(
      (column) => (a, b) =>
        byRank(a[column.as] ?? undefined, b[column.as] ?? undefined, orderOf(kind, column)),
    ),
  ];
  return rows
    .filter(naiveFilter(summary.having, now, columns))
    .sort((a, b) => terms.reduce((order, term) => order || term(a, b), 0))
    .slice(0, summary.limit || Infinity);
}
