import { invalid, TrommelError } from '../errors.js';
import { parseWithin } from '../filter/parse.js';
import { EVERYTHING, type Filter } from '../filter/tree.js';
import { pastLimit } from '../limits.js';
import { parseMask } from '../mask/read-mask.js';
import { parsePath } from '../value/path.js';
import { longerThan } from '../value/text.js';
import { shown } from '../wording.js';
import { declaredOrder, listItems, type KindFacts, type PlanContext } from './context.js';
import { Fields } from './fields.js';
import { LIST, SORT } from './list-parameters.js';
import { namesOf } from './parameter.js';
import { planGrouping } from './plan-grouping.js';
import type { Page, Plan, ReferencePlan, SortTerm } from './plan.js';

const DEFAULT_PAGE_SIZE = 100;
export const MAX_PAGE_SIZE = 500;

const PARAMETERS = namesOf(LIST);
const SPEC = ['kind', 'list_parameters', 'references', 'return_as'] as const;
const REFERENCE = ['connect_from', 'connect_to', 'keep', 'query_spec'] as const;

type ListFields = Fields<keyof typeof LIST>;
type Spec = Fields<(typeof SPEC)[number]>;

/** A list's position in its query. */
interface Nesting {
  readonly depth: number;
  /** The parent's `traverse`. */
  readonly traverse: boolean;
  /** What the whole request has used of its limits. */
  readonly seen: { references: number; regexCost: number };
}

function filterOf(parameters: ListFields, { limits }: PlanContext, { seen }: Nesting): Filter {
  const text = parameters.text('filter');
  let filter = EVERYTHING;
  try {
    if (text !== undefined) filter = parseWithin(text, limits, seen);
  } catch (error) {
    // A query may hold many filters, and the parser does not know which one this is.
    if (error instanceof TrommelError) Object.assign(error, { field: parameters.field('filter') });
    throw error;
  }
  const run = parameters.text('ci_run_uuid');
  if (run === undefined) return filter;
  const value = { kind: 'quoted', text: run } as const;
  const inRun: Filter = { kind: 'compare', path: ['context', 'id'], operator: '==', value };
  return text === undefined ? inRun : { kind: 'and', operands: [filter, inRun] };
}

function sortOf(parameters: ListFields, kind: KindFacts, { limits }: PlanContext): SortTerm[] {
  const sort = parameters.object('sort', namesOf(SORT));
  const usual = sort.oneOf('order', SORT.order.choices)?.endsWith('DESC') ?? false;
  return listItems(sort, 'path', limits).map((item) => {
    const word = /\s(asc|desc)$/i.exec(item);
    const path = parsePath(item.slice(0, word?.index), sort.field('path'));
    const descending = word ? word[1]!.toLowerCase() === 'desc' : usual;
    return { path, descending, declared: declaredOrder(kind, path) };
  });
}

function maskOf(parameters: ListFields, { limits }: PlanContext): Plan['mask'] {
  const text = parameters.text('mask');
  if (text === undefined) return undefined;
  const field = parameters.field('mask');
  if (longerThan(text, limits.maskBytes)) throw pastLimit(limits, 'maskBytes', { field });
  return parseMask(text, field);
}

function pageOf(parameters: ListFields, sort: SortTerm[], usualSize: number): Page {
  const size = parameters.count('page_size');
  const offset = parameters.count('page_token') ?? 0;
  const after = parameters.text('page_id');
  return {
    sort,
    size: size === undefined ? usualSize : Math.min(size, MAX_PAGE_SIZE),
    offset: after === undefined ? offset : 0,
    after,
    cursors: !parameters.flag('disable_pagination'),
  };
}

function listOf(
  name: string,
  parameters: ListFields,
  context: PlanContext,
  nesting: Nesting,
  references: (traverse: boolean) => ReferencePlan[],
): Plan {
  const kind = context.kind(name);
  const traverse = parameters.flag('traverse') ?? nesting.traverse;
  const count = parameters.flag('count') ?? false;
  const grouping = planGrouping(parameters, kind, context);
  const usualSize = context.unpaged && nesting.depth === 0 ? Infinity : DEFAULT_PAGE_SIZE;
  const page = pageOf(parameters, sortOf(parameters, kind, context), usualSize);
  parameters.text('action');
  return {
    kind: kind.kind,
    type: `type.googleapis.com/${context.typePackage ?? 'trommel.v1'}.${kind.listType}`,
    scope: context.scope(kind.kind, traverse),
    filter: filterOf(parameters, context, nesting),
    now: context.now,
    count,
    grouping,
    page: count || grouping ? undefined : page,
    mask: maskOf(parameters, context),
    references: references(traverse),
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
    const child = reference.object('query_spec', SPEC);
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
  spec.text('return_as');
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
  return specOf(new Fields(spec, SPEC, '', context.lenient ?? false), context, outermost());
}
