// The columns of a summary or a selection. A row cannot give their order: an object puts a key such
// as "2024" first, and an empty answer has no row.
import { createCatalogue } from '../../kinds/catalogue.js';
import { resolveLimits } from '../../limits.js';
import { declaredOrder } from '../../plan/context.js';
import { Fields } from '../../plan/fields.js';
import { columnsIn, sourceOf, type NamedExpression } from '../../plan/plan-columns.js';
import { isOrderedKey, summaryColumns } from '../../plan/plan-summary.js';
import type { ListParameters } from '../../plan/request.js';
import { collationOf } from '../../filter/expression/functions.js';
import type { ParseContext } from '../../filter/parse.js';
import { subjectOf, type Expression } from '../../filter/tree.js';
import type { Collation } from '../../value/order.js';
import { didYouMean, shown } from '../../wording.js';
import { usage } from '../failure.js';

export interface Pivot {
  /** The `by` column whose values become columns. */
  readonly name: string;
  readonly collation: Collation;
  /** The measures that are 0 for a combination that the summary lacks. */
  readonly counts: readonly string[];
  readonly limit: number | undefined;
}

export interface ChartStyle {
  /** Whether the first `by` column has an order of its own, as time buckets do. */
  readonly ordered: boolean;
  /** The unit of that column, if it is a `bucket`. */
  readonly unit: string | undefined;
  /** How many of that unit a bucket has. The default is one. */
  readonly units?: number;
  /** Whether the first measure's values add up, so that they can be stacked. */
  readonly additive: boolean;
  /** The order of the second `by` column's values. */
  readonly collation: Collation;
  /** The summary's limit. An answer with as many rows may lack parts of its stacks. */
  readonly limit?: number | undefined;
  /** Whether an order was asked for. If not, stacked bars go from the longest to the shortest. */
  readonly sorted?: boolean;
}

export interface Layout {
  /** The names of the selected columns, or of a summary's `by` columns. */
  readonly columns: readonly string[];
  readonly measures: readonly string[];
  readonly pivot?: Pivot | undefined;
  /** For a summary: how its chart is drawn. */
  readonly chart?: ChartStyle | undefined;
}

const namesOf = (columns: readonly NamedExpression[]): string[] => columns.map(({ name }) => name);

export const parsing = (): ParseContext => ({
  limits: resolveLimits(undefined),
  spent: { regexCost: 0 },
});

/** The rows may be of any kind, so a path has the order that some built-in kind declares for it. */
function collationFor(expression: Expression): Collation {
  const subject = subjectOf(expression);
  const orders = [...createCatalogue()].map((kind) => declaredOrder(kind, subject.path));
  return collationOf({ ...subject, declared: orders.find(({ length }) => length > 0) ?? [] });
}

const isCount = ({ expression }: NamedExpression): boolean =>
  expression.kind === 'call' && ['count', 'distinct'].includes(expression.name);

function chartStyleOf([first, second]: Expression[], measure: Expression): ChartStyle {
  const isBucket = first?.kind === 'call' && first.name === 'bucket';
  return {
    ordered: first !== undefined && isOrderedKey(first),
    unit: isBucket ? first.options[0]?.text : undefined,
    additive: measure.kind === 'call' && ['count', 'sum'].includes(measure.name),
    collation: second ? collationFor(second) : [],
  };
}

export function selectedNames(select: ListParameters['select']): string[] {
  const fields = new Fields({ select }, ['select'], '', false);
  return namesOf(columnsIn(sourceOf(fields, 'select'), parsing()).tree);
}

export function layoutOf({ select, summary }: ListParameters, pivot: string | undefined): Layout {
  if (pivot !== undefined && !summary?.by) {
    throw usage('--pivot spreads one column of --by, as in --by "week, level" --pivot level.');
  }
  if (!summary) return { columns: selectedNames(select), measures: [] };
  const fields = new Fields(summary, ['by', 'measures'], 'summary', true);
  const { keys, measured } = summaryColumns(fields, parsing());
  const chart = {
    ...chartStyleOf(
      keys.map(({ expression }) => expression),
      measured.tree[0]!.expression,
    ),
    limit: pivot === undefined ? summary.limit || undefined : undefined,
    sorted: !!summary.sort,
  };
  const layout = { columns: namesOf(keys), measures: namesOf(measured.tree), chart };
  if (pivot === undefined) return layout;
  const key = keys.find(({ name }) => name === pivot.trim());
  if (!key) {
    const { columns } = layout;
    const hint = didYouMean(pivot, columns) || ` It has ${columns.map(shown).join(', ')}.`;
    throw usage(`--pivot ${shown(pivot)} is not a column of --by.${hint}`);
  }
  // A combination that `having` left out may have any count.
  const counts = summary.having ? [] : namesOf(measured.tree.filter(isCount));
  const [collation, limit] = [collationFor(key.expression), summary.limit || undefined];
  return { ...layout, pivot: { name: key.name, collation, counts, limit } };
}
