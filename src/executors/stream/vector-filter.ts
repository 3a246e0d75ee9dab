import { valuesInRow, type Entry } from '../../aggregate/vector.js';
import type { ValueTest } from '../../filter/value-test.js';
import { grown } from '../../arrays/grow.js';
import { semiJoinTest } from '../../plan/semi-join.js';
import { columnSpec } from '../columns/data/column-spec.js';
import { filterStep, scopeStep, type Step } from '../columns/query/steps.js';
import type { Selection } from './pass.js';
import type { OpenVector, VectorReader } from './vector-reader.js';

/** Gives those of some ascending rows that pass. It may give the same array, and never changes it. */
export type RowFilter = (rows: Int32Array) => Int32Array;

const enum Verdict {
  UNKNOWN,
  FAILS,
  HOLDS,
}

/** The rows of `all` that are not in `some`, which is a part of it. */
export function without(all: Int32Array, some: Int32Array): Int32Array {
  if (some.length === 0) return all;
  const rest = new Int32Array(all.length - some.length);
  for (let i = 0, next = 0; i < all.length; i++) {
    if (next < some.length && all[i] === some[next]) next++;
    else rest[i - next] = all[i]!;
  }
  return rest;
}

/** Decides each entry once, when a row first has it. */
function testFilter(
  read: VectorReader,
  { holds, negated }: Pick<ValueTest, 'holds' | 'negated'>,
): RowFilter {
  let judged: readonly Entry[] | undefined;
  let known = new Uint8Array(0);
  return (rows) => {
    const { values, codes, offsets } = read(rows);
    if (values !== judged) known.fill(Verdict.UNKNOWN);
    judged = values;
    const verdicts = (known = grown(known, values.length));
    verdicts[0] = Verdict.FAILS;
    const kept = new Int32Array(rows.length);
    let count = 0;
    for (let i = 0; i < rows.length; i++) {
      let found = false;
      const end = offsets ? offsets[i + 1]! : i + 1;
      for (let cell = offsets ? offsets[i]! : i; cell < end && !found; cell++) {
        const code = codes[cell]!;
        verdicts[code] ||= holds(values[code]!) ? Verdict.HOLDS : Verdict.FAILS;
        found = verdicts[code] === Verdict.HOLDS;
      }
      if (found !== negated) kept[count++] = rows[i]!;
    }
    return kept.subarray(0, count);
  };
}

function pairFilter({ specs, holds }: Step & { kind: 'pair' }, open: OpenVector): RowFilter {
  const [readLeft, readRight] = specs.map((spec) => open(spec)) as [VectorReader, VectorReader];
  return (rows) => {
    const [left, right] = [readLeft(rows), readRight(rows)];
    return rows.filter((_, i) =>
      holds(valuesInRow(left, 'reached', i), valuesInRow(right, 'reached', i)),
    );
  };
}

const opposite =
  (filter: RowFilter): RowFilter =>
  (rows) =>
    without(rows, filter(rows));

/** Each part meets only the rows that passed those before it, so no other row's value is decoded. */
const every =
  (parts: readonly RowFilter[]): RowFilter =>
  (rows) =>
    parts.reduce((left, part) => (left.length > 0 ? part(left) : left), rows);

function stepFilter(step: Step, open: OpenVector): RowFilter {
  switch (step.kind) {
    case 'test':
      return testFilter(open(step.spec), step.test);
    case 'pair':
      return pairFilter(step, open);
    case 'not':
      return opposite(stepFilter(step.step, open));
    case 'and':
      return every(step.steps.map((part) => stepFilter(part, open)));
    case 'or':
      return opposite(every(step.steps.map((part) => opposite(stepFilter(part, open)))));
  }
}

/** `selectorOf` for shredded rows. */
export function vectorSelectorOf(
  { scope, filter, now, joins }: Selection,
  open: OpenVector,
): RowFilter {
  // Unlike a stored object, a row of a file may have a list for its namespace, which is in no scope.
  const openWhole: OpenVector = ({ path }) => open(columnSpec('whole', path));
  return every([
    stepFilter(scopeStep(scope), openWhole),
    ...joins.map((join) => testFilter(open(columnSpec('reached', join.path)), semiJoinTest(join))),
    stepFilter(filterStep(filter, now), open),
  ]);
}

/** Of some shredded rows, the first that would end each open search of a selection's watch. */
export function vectorWatcherOf(selection: Selection, open: OpenVector): RowFilter {
  const { searches = [], found } = selection.watch ?? {};
  const tests = searches.map((search) =>
    vectorSelectorOf({ ...selection, ...search, joins: [] }, open),
  );
  return (rows) => {
    const firsts = tests.flatMap((test, i) => (found!.has(i) ? [] : (test(rows)[0] ?? [])));
    return Int32Array.from(new Set(firsts)).sort();
  };
}
