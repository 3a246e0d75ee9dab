import { valuesInRow, type Entry } from '../../aggregate/vector.js';
import { printFilter } from '../../filter/print.js';
import { conjunctsOf, type Filter } from '../../filter/tree.js';
import type { ValueTest } from '../../filter/value-test.js';
import { grown } from '../../arrays/grow.js';
import { semiJoinTest } from '../../plan/semi-join.js';
import { columnSpec } from '../columns/data/column-spec.js';
import { filterStep, scopeStep, type Step } from '../columns/query/steps.js';
import type { Selection } from './pass.js';
import type { OpenVector, VectorReader } from './vector-reader.js';
import type { Search } from './watch.js';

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

/** Copies the rows whose one cell has the `wanted` verdict, without a branch, since matches fall at random. */
function keepByCode(
  rows: Int32Array,
  codes: Uint32Array,
  verdicts: Uint8Array,
  wanted: Verdict,
  judge: (code: number) => Verdict,
): Int32Array {
  const kept = new Int32Array(rows.length);
  let count = 0;
  for (let i = 0; i < rows.length; i++) {
    kept[count] = rows[i]!;
    // The two verdicts are 1 and 2, so this is 1 where they are the same, and otherwise 0.
    count += ((verdicts[codes[i]!] || judge(codes[i]!)) ^ wanted ^ 1) & 1;
  }
  return kept.subarray(0, count);
}

/** Decides each entry once, when a row first has it, and a block's numbers together where it can. */
function testFilter(
  read: VectorReader,
  { holds, negated, ofNumbers }: Pick<ValueTest, 'holds' | 'negated' | 'ofNumbers'>,
): RowFilter {
  let judged: readonly Entry[] | undefined;
  let known = new Uint8Array(0);
  return (rows) => {
    const { values, codes, offsets, range } = read(rows);
    if (values !== judged) known.fill(Verdict.UNKNOWN);
    judged = values;
    const verdicts = (known = grown(known, values.length));
    const ofAll = range && ofNumbers?.(...range);
    if (ofAll !== undefined) verdicts.fill(ofAll ? Verdict.HOLDS : Verdict.FAILS);
    verdicts[0] = Verdict.FAILS;
    const judge = (code: number): Verdict =>
      (verdicts[code] ||= holds(values[code]!) ? Verdict.HOLDS : Verdict.FAILS);
    if (!offsets) {
      return keepByCode(rows, codes, verdicts, negated ? Verdict.FAILS : Verdict.HOLDS, judge);
    }
    const kept = new Int32Array(rows.length);
    let count = 0;
    for (let i = 0; i < rows.length; i++) {
      let cell = offsets[i]!;
      while (cell < offsets[i + 1]! && judge(codes[cell]!) === Verdict.FAILS) cell++;
      const found = cell < offsets[i + 1]!;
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

/** `every` for parts whose order is free: those that have dropped rows most cheaply so far go first. */
function everyByCost(filters: readonly RowFilter[]): RowFilter {
  if (filters.length <= 1) return every(filters);
  const parts = filters.map((filter) => ({ filter, ms: 0, dropped: 1 }));
  return (rows) => {
    for (const part of parts) {
      if (rows.length === 0) break;
      const start = performance.now();
      const kept = part.filter(rows);
      part.ms += performance.now() - start;
      part.dropped += rows.length - kept.length;
      rows = kept;
    }
    parts.sort((a, b) => a.ms / a.dropped - b.ms / b.dropped);
    return rows;
  };
}

function stepFilter(step: Step, open: OpenVector): RowFilter {
  switch (step.kind) {
    case 'test':
      return testFilter(open(step.spec), step.test);
    case 'pair':
      return pairFilter(step, open);
    case 'not':
      return opposite(stepFilter(step.step, open));
    case 'and':
      return everyByCost(step.steps.map((part) => stepFilter(part, open)));
    case 'or':
      return opposite(everyByCost(step.steps.map((part) => opposite(stepFilter(part, open)))));
  }
}

/** Gives its last answer again for the same array, which therefore must not have changed. */
function remembering(filter: RowFilter): RowFilter {
  let given: Int32Array | undefined;
  let kept: Int32Array;
  return (rows) => (rows === given ? kept : (kept = filter((given = rows))));
}

/** The most conjuncts of a selection's filter that a search of its watch starts with, as text. */
function sharedConjuncts({ filter, watch }: Selection): string[] {
  if (!watch) return [];
  const own = new Set(conjunctsOf(filter).map(printFilter));
  return watch.searches.reduce<string[]>((most, search) => {
    const texts = conjunctsOf(search.filter).map(printFilter);
    const other = texts.findIndex((text) => !own.has(text));
    return other > most.length ? texts.slice(0, other) : most;
  }, []);
}

export interface VectorFilters {
  /** `selectorOf` for shredded rows. */
  readonly select: RowFilter;
  /** The first rows that would end each open search of the watch. */
  readonly watch: RowFilter;
}

/** Searches repeat the selection's plain conditions, so those are tested once for all. */
export function vectorFiltersOf(selection: Selection, open: OpenVector): VectorFilters {
  const { now, joins, watch: { searches = [], found } = {} } = selection;
  // Unlike a stored object, a row of a file may have a list for its namespace, which is in no scope.
  const openWhole: OpenVector = ({ path }) => open(columnSpec('whole', path));
  const allOf = (operands: Filter[]): RowFilter =>
    stepFilter(filterStep({ kind: 'and', operands }, now), open);
  const shared = new Set(sharedConjuncts(selection));
  const starts = new Map<string, RowFilter>();

  function filterOf({ scope, filter }: Search, between: RowFilter[] = []): RowFilter {
    const conjuncts = conjunctsOf(filter);
    const texts = shared.size > 0 ? conjuncts.map(printFilter) : [];
    const shares = [...shared].every((text) => texts.includes(text));
    const isShared = (i: number): boolean => shares && shared.has(texts[i]!);
    const key = JSON.stringify([shares, scope]);
    if (!starts.has(key)) {
      const first = allOf(conjuncts.filter((_, i) => isShared(i)));
      starts.set(key, remembering(every([stepFilter(scopeStep(scope), openWhole), first])));
    }
    return every([starts.get(key)!, ...between, allOf(conjuncts.filter((_, i) => !isShared(i)))]);
  }

  const tests = searches.map((search) => filterOf(search));
  return {
    select: filterOf(
      selection,
      joins.map((join) => testFilter(open(columnSpec('reached', join.path)), semiJoinTest(join))),
    ),
    watch(rows) {
      const firsts = tests.flatMap((test, i) => (found!.has(i) ? [] : (test(rows)[0] ?? [])));
      return Int32Array.from(new Set(firsts)).sort();
    },
  };
}
