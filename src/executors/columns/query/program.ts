import { inputsOf } from '../../../plan/inputs.js';
import { groupingOf, type Plan } from '../../../plan/plan.js';
import { scopeKeyOf } from '../../../plan/scope.js';
import { specOf, UUID, type ColumnSpec } from '../data/column-spec.js';
import type { Needs, TableNeeds } from '../tables/source.js';
import { conjuncts, filterStep, fromSpec, specsOfStep, toSpec, type Step } from './steps.js';

/** The uuids outside which nothing passes a step, if it names them. */
function uuidsOf(step: Step): string[] | undefined {
  for (const part of conjuncts(step)) {
    if (part.kind !== 'test' || part.spec.key !== UUID.key) continue;
    const { candidates, negated } = part.test;
    if (candidates && !negated) return candidates.filter((key) => typeof key === 'string');
  }
  return undefined;
}

type GrowingNeeds = TableNeeds & { readonly columns: Map<string, ColumnSpec> };

/** A plan and its references, as steps to take and columns to have ready. */
export class Program implements Needs {
  readonly tables: GrowingNeeds[] = [];
  /** Where the outermost filter names its objects, they are fetched by key and no table is read. */
  readonly lookup: Needs['lookup'];
  /** The columns to make of those few objects. */
  readonly lookupColumns = new Map<string, ColumnSpec>();
  readonly #tableOf = new Map<Plan, GrowingNeeds>();
  readonly #steps = new Map<Plan, Step>();

  constructor(
    readonly root: Plan,
    mayLookUp = true,
  ) {
    const uuids = mayLookUp ? uuidsOf(this.stepOf(root)) : undefined;
    const keys = uuids && [...new Set([...uuids, root.page?.after ?? ''])].filter(Boolean);
    this.lookup = keys && { collection: root.kind, keys };
    this.#need(root, true, []);
  }

  /** A plan's filter. Its table holds only the rows in its scope. */
  stepOf(plan: Plan): Step {
    let step = this.#steps.get(plan);
    if (!step) {
      const steps = conjuncts(filterStep(plan.filter, plan.now));
      this.#steps.set(plan, (step = { kind: 'and', steps }));
    }
    return step;
  }

  /** Plans of one kind and scope share a table. */
  tableOf(plan: Plan): GrowingNeeds {
    let table = this.#tableOf.get(plan);
    if (table) return table;
    const { kind, scope } = plan;
    const scopeKey = scopeKeyOf(scope);
    table = this.tables.find((each) => each.collection === kind && each.scopeKey === scopeKey);
    if (!table)
      this.tables.push((table = { collection: kind, scope, scopeKey, columns: new Map() }));
    this.#tableOf.set(plan, table);
    return table;
  }

  /** Notes a plan's columns. It is not `answered` where it only serves to choose its parents. */
  #need(plan: Plan, answered: boolean, joins: ColumnSpec[]): void {
    const columns =
      plan === this.root && this.lookup ? this.lookupColumns : this.tableOf(plan).columns;
    const answer = answered ? inputsOf({ grouping: groupingOf(plan), page: plan.page }) : [];
    const specs: (readonly ColumnSpec[])[] = [
      joins,
      specsOfStep(this.stepOf(plan)),
      answer.map((input) => specOf(input, plan.now)),
    ];
    for (const reference of plan.references) {
      const shown = answered && plan.page !== undefined;
      if (reference.keep) specs.push([fromSpec(reference)]);
      if (reference.keep || shown) this.#need(reference.plan, shown, [toSpec(reference)]);
    }
    for (const some of specs) for (const spec of some) columns.set(spec.key, spec);
  }
}
