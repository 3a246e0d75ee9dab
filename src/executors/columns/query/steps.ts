import type { Filter } from '../../../filter/tree.js';
import { valueTest, type ValueTest } from '../../../filter/value-test.js';
import type { ReferencePlan } from '../../../plan/plan.js';
import { covers, type Scope } from '../../../plan/scope.js';
import type { Instant } from '../../../value/time.js';
import { columnSpec, type ColumnSpec } from '../data/column-spec.js';

/** How to choose rows: a plan's scope, filter or `keep`, as tests on columns. */
export type Step =
  | { readonly kind: 'test'; readonly spec: ColumnSpec; readonly test: ValueTest }
  | { readonly kind: 'and' | 'or'; readonly steps: readonly Step[] }
  | { readonly kind: 'not'; readonly step: Step };

export const NAMESPACE = columnSpec('reached', ['tenant_meta', 'namespace']);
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
      return {
        kind: 'test',
        spec: columnSpec('reached', filter.path),
        test: valueTest(filter, now),
      };
  }
}

/** The steps that must all hold for `step` to hold. */
export function conjuncts(step: Step): readonly Step[] {
  return step.kind === 'and' ? step.steps.flatMap(conjuncts) : [step];
}

export function specsOfStep(step: Step): ColumnSpec[] {
  if (step.kind === 'test') return [step.spec];
  return step.kind === 'not' ? specsOfStep(step.step) : step.steps.flatMap(specsOfStep);
}

export const fromSpec = ({ from }: ReferencePlan): ColumnSpec => columnSpec('reached', from);
export const toSpec = ({ to }: ReferencePlan): ColumnSpec => columnSpec('reached', to);
