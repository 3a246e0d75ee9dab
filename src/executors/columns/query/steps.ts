import { valueOfEntry } from '../../../aggregate/vector.js';
import { fieldTest, type FieldTest } from '../../../filter/field-test.js';
import { predicateOf } from '../../../filter/predicate.js';
import { rangeTestOf } from '../../../filter/range-test.js';
import type { Condition, Filter } from '../../../filter/tree.js';
import {
  computedTest,
  valueTest,
  type RangeTest,
  type ValueTest,
} from '../../../filter/value-test.js';
import { conditionInputs } from '../../../plan/inputs.js';
import type { ReferencePlan } from '../../../plan/plan.js';
import { covers, type Scope } from '../../../plan/scope.js';
import type { Instant } from '../../../value/time.js';
import { columnSpec, NAMESPACE, specOf, type ColumnSpec } from '../data/column-spec.js';

/** How to choose rows: a plan's scope or filter, as tests on columns. */
export type Step =
  | { readonly kind: 'test'; readonly spec: ColumnSpec; readonly test: ValueTest }
  | { readonly kind: 'pair'; readonly specs: readonly ColumnSpec[]; readonly holds: FieldTest }
  | { readonly kind: 'and' | 'or'; readonly steps: readonly Step[] }
  | { readonly kind: 'not'; readonly step: Step };

const PROPAGATE = columnSpec('whole', ['propagate']);

export function oneOf(spec: ColumnSpec, candidates: readonly (string | boolean)[]): Step {
  const holds: ValueTest['holds'] = (value) => candidates.includes(value as string);
  return { kind: 'test', spec, test: { holds, negated: false, candidates } };
}

export function scopeStep(scope: Scope | undefined): Step {
  if (!scope) return { kind: 'and', steps: [] };
  const test = {
    holds: (name: unknown) => covers(scope, name),
    negated: false,
    candidates: scope.ranges.some((range) => range.descendants)
      ? undefined
      : scope.ranges.map((range) => range.namespace),
  };
  const own: Step = { kind: 'test', spec: NAMESPACE, test };
  if (scope.inherited.length === 0) return own;
  const steps = [oneOf(NAMESPACE, scope.inherited), oneOf(PROPAGATE, [true])];
  return { kind: 'or', steps: [own, { kind: 'and', steps }] };
}

export function filterStep(filter: Filter, now: Instant): Step {
  const specsOf = (condition: Condition): ColumnSpec[] =>
    conditionInputs(condition).map((input) => specOf(input, now));
  const testing = (condition: Condition, test: ValueTest): Step => ({
    kind: 'test',
    spec: specsOf(condition)[0]!,
    test,
  });
  switch (filter.kind) {
    case 'not':
      return { kind: 'not', step: filterStep(filter.operand, now) };
    case 'and':
    case 'or':
      return {
        kind: filter.kind,
        steps: filter.operands.map((operand) => filterStep(operand, now)),
      };
    case 'compare':
    case 'member':
    case 'matches':
    case 'exists':
      return testing(filter, valueTest(filter, now));
    case 'computed':
      return testing(filter, computedTest(filter, now));
    case 'field':
      return { kind: 'pair', specs: specsOf(filter), holds: fieldTest(filter) };
    case 'any': {
      const passes = predicateOf(filter.filter, now);
      let ofNumbers: RangeTest | undefined;
      return testing(filter, {
        holds: (entry) => passes(valueOfEntry(entry)),
        ofNumbers: (least, most) => (ofNumbers ??= rangeTestOf(filter.filter, now))(least, most),
        negated: filter.negated,
      });
    }
  }
}

/** The steps that must all hold for `step` to hold. */
export function conjuncts(step: Step): readonly Step[] {
  return step.kind === 'and' ? step.steps.flatMap(conjuncts) : [step];
}

export function specsOfStep(step: Step): readonly ColumnSpec[] {
  if (step.kind === 'pair') return step.specs;
  if (step.kind === 'test') return [step.spec];
  return step.kind === 'not' ? specsOfStep(step.step) : step.steps.flatMap(specsOfStep);
}

export const fromSpec = ({ from }: ReferencePlan): ColumnSpec => columnSpec('reached', from);
export const toSpec = ({ to }: ReferencePlan): ColumnSpec => columnSpec('reached', to);
