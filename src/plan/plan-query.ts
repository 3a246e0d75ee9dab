import { invalid } from '../errors.js';
import type { ParseContext } from '../filter/parse.js';
import { allOf, equals, type Filter } from '../filter/tree.js';
import { pastLimit } from '../limits.js';
import { parseMask } from '../mask/read-mask.js';
import { longerThan } from '../value/text.js';
import { shown } from '../wording.js';
import type { PlanContext } from './context.js';
import { Fields } from './fields.js';
import { LIST, QUERY_SPEC, REFERENCE } from './list-parameters.js';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE } from './page-size.js';
import { namesOf } from './parameter.js';
import { planSelect } from './plan-columns.js';
import { filtersAt } from './plan-filter.js';
import { planGrouping } from './plan-grouping.js';
import { planPage, planSort } from './plan-page.js';
import { planSummary } from './plan-summary.js';
import { EVERY_MATCH, type Plan, type ReferencePlan } from './plan.js';
import { refuseUnsupported, type Unsupported } from './unsupported.js';

const PARAMETERS = [...namesOf(LIST), 'search_query' as const];

type ListFields = Fields<(typeof PARAMETERS)[number]>;
type Spec = Fields<(typeof QUERY_SPEC)[number]>;

/** A list's position in its query. */
interface Nesting {
  readonly depth: number;
  /** The parent's `traverse`. */
  readonly traverse: boolean;
  /** What the whole request has used of its limits. */
  readonly seen: { references: number; regexCost: number };
}

function refuse<Name extends string>(fields: Fields<Name>, name: Name & Unsupported): void {
  refuseUnsupported(name, fields.raw(name), fields.field(name));
}

function filterOf(parameters: ListFields, context: ParseContext): Filter {
  const operands = filtersAt(parameters, 'filter', context);
  const text = parameters.text('ci_run_uuid');
  if (text !== undefined) operands.push(equals(['context', 'id'], { kind: 'quoted', text }));
  return allOf(operands);
}

function maskOf(parameters: ListFields, { limits }: PlanContext): Plan['mask'] {
  const text = parameters.text('mask');
  if (text === undefined) return undefined;
  const field = parameters.field('mask');
  if (longerThan(text, limits.maskBytes)) throw pastLimit(limits, 'maskBytes', { field });
  return parseMask(text, field);
}

function listOf(
  name: string,
  parameters: ListFields,
  context: PlanContext,
  nesting: Nesting,
  planReferences: (traverse: boolean) => ReferencePlan[],
): Plan {
  const kind = context.kind(name);
  refuse(parameters, 'search_query');
  const parsing = { limits: context.limits, spent: nesting.seen };
  const traverse = parameters.flag('traverse') ?? nesting.traverse;
  const onlyCount = parameters.flag('count') ?? false;
  const grouping = planGrouping(parameters, kind, context);
  const summary = planSummary(parameters, kind, parsing);
  const select = planSelect(parameters, kind, parsing);
  const scope = context.scope(kind.kind, traverse);
  const filter = filterOf(parameters, parsing);
  const references = planReferences(traverse);
  if (references.length > 0 && select?.some((column) => column.name === 'meta')) {
    const message =
      'The results of references go under "meta", so no selected column can have that name.';
    throw invalid('DUPLICATE_COLUMN', message, { field: parameters.field('select') });
  }
  const sort = planSort(parameters, { select, references }, kind, parsing);
  const defaultSize = context.unpaged && nesting.depth === 0 ? Infinity : DEFAULT_PAGE_SIZE;
  const maxSize = (nesting.depth === 0 && context.maxPageSize) || MAX_PAGE_SIZE;
  const page = planPage(parameters, sort, defaultSize, maxSize);
  const paged = !(onlyCount || grouping || summary);
  const ranking = paged && sort.some(({ children }) => children) ? page : undefined;
  // It has no effect, but its type is checked.
  parameters.text('action');
  return {
    kind: kind.kind,
    type: `type.googleapis.com/${context.typePackage ?? 'trommel.v1'}.${kind.listType}`,
    scope,
    filter,
    now: context.now,
    count: (parameters.flag('total') ?? false) || onlyCount,
    grouping,
    summary,
    page: ranking ? EVERY_MATCH : paged ? page : undefined,
    ranking,
    select,
    mask: maskOf(parameters, context),
    references,
  };
}

function referencesOf(spec: Spec, context: PlanContext, nesting: Nesting): ReferencePlan[] {
  const given = spec.raw('references') ?? [];
  if (!Array.isArray(given)) throw spec.wrong('references', 'a list');
  const { limits, lenient = false } = context;
  const field = spec.field('references');
  nesting.seen.references += given.length;
  if (nesting.seen.references > limits.references) throw pastLimit(limits, 'references', { field });
  if (given.length > 0 && nesting.depth > limits.referenceDepth) {
    throw pastLimit(limits, 'referenceDepth', { field });
  }
  const keys = new Set<string>();
  return Array.from(given, (item, index) => {
    const reference = new Fields(item, REFERENCE, `${field}[${index}]`, lenient);
    refuse(reference, 'connect_operator');
    const child = reference.object('query_spec', QUERY_SPEC);
    const plan = specOf(child, context, nesting);
    const key = child.text('return_as') ?? plan.kind;
    if (keys.has(key)) {
      const message = `Two references would go under ${shown(key)}. Give one a return_as of its own.`;
      throw invalid('DUPLICATE_REFERENCE', message, { field: child.field('return_as') });
    }
    keys.add(key);
    return {
      key,
      from: reference.path('connect_from') ?? ['uuid'],
      to: reference.path('connect_to') ?? ['meta', 'parent_uuid'],
      keep: reference.oneOf('keep', ['matched', 'unmatched']),
      plan,
    };
  });
}

function specOf(spec: Spec, context: PlanContext, nesting: Nesting): Plan {
  const kind = spec.text('kind');
  if (kind === undefined) throw spec.wrong('kind', 'the name of a kind');
  // Only a reference uses it, but its type is checked everywhere.
  spec.text('return_as');
  refuse(spec, 'with');
  return listOf(kind, spec.object('list_parameters', PARAMETERS), context, nesting, (traverse) =>
    referencesOf(spec, context, { ...nesting, depth: nesting.depth + 1, traverse }),
  );
}

const outermost = (): Nesting => ({
  depth: 0,
  traverse: false,
  seen: { references: 0, regexCost: 0 },
});

/** Checks list parameters whole, whatever the data and whether or not a part is used. */
export function planList(kind: string, parameters: unknown, context: PlanContext): Plan {
  const fields = new Fields(parameters, PARAMETERS, '', context.lenient ?? false);
  return listOf(kind, fields, context, outermost(), () => []);
}

/** Checks a query spec whole, with all its references. */
export function planQuery(spec: unknown, context: PlanContext): Plan {
  return specOf(new Fields(spec, QUERY_SPEC, '', context.lenient ?? false), context, outermost());
}
