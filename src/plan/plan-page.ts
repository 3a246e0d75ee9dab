import { invalid } from '../errors.js';
import { asVersion } from '../filter/expression/functions.js';
import { parseList, type Checked, type ParseContext } from '../filter/parse.js';
import { expressionOf, partsOf, readsClock, subjectOf, type Expression } from '../filter/tree.js';
import { shown } from '../wording.js';
import { declaredOrder, type KindFacts } from './context.js';
import type { Fields } from './fields.js';
import { SORT, type LIST } from './list-parameters.js';
import { decodeCursor } from './page-cursor.js';
import { namesOf } from './parameter.js';
import { sourceOf } from './plan-columns.js';
import type { Page, Plan, ReferencePlan, SortTerm } from './plan.js';

type ListFields = Fields<keyof typeof LIST>;

function referenceAt(
  term: Expression,
  references: readonly ReferencePlan[],
): ReferencePlan | undefined {
  if (term.kind !== 'path' || term.path[0] !== 'meta' || term.path[1] !== 'references')
    return undefined;
  return references.find(({ key }) => key === term.path[2]);
}

/** The term for a sort key that names a reference: it sorts by that reference's count or first measure. */
function childrenTerm(
  key: Expression,
  references: readonly ReferencePlan[],
  refuse: Checked<unknown>['refuse'],
): Omit<SortTerm, 'descending'> | undefined {
  const term = partsOf(key).find((part) => referenceAt(part, references));
  if (term?.kind !== 'path') return undefined;
  const reference = referenceAt(term, references)!;
  const { count, summary } = reference.plan;
  const rest = term === key && term.path.slice(3).join('.');
  const { path } = term;
  if (count && (rest === '' || rest === 'count_response.count')) {
    return { path, declared: [], children: { key: reference.key, by: 'count' } };
  }
  if (summary?.keys.length === 0 && rest === '') {
    const { collation } = summary.columns[0]!;
    const children = { key: reference.key, by: 'measure' } as const;
    if (collation !== 'version') return { path, declared: collation, children };
    return { ...subjectOf(asVersion(term)), declared: [], children };
  }
  const hint = 'Name only the reference, and give it count, or a summary without "by".';
  return refuse(
    term,
    `parents cannot be sorted by this part of the reference ${shown(reference.key)}`,
    hint,
  );
}

/** The terms of `sort`. One that is the name of a selected column sorts by that column. */
export function planSort(
  parameters: ListFields,
  { select = [], references }: Pick<Plan, 'select' | 'references'>,
  kind: KindFacts,
  context: ParseContext,
): SortTerm[] {
  const sort = parameters.object('sort', namesOf(SORT));
  const descendingByDefault = sort.oneOf('order', SORT.order.choices)?.endsWith('DESC') ?? false;
  if (sort.raw('path') === undefined) return [];
  const { tree, refuse } = parseList(sourceOf(sort, 'path', 'INVALID_PATH'), 'sort', context);
  return tree.map(({ expression: given, direction }) => {
    const column =
      given.kind === 'path' && select.find(({ name }) => name === given.path.join('.'));
    const key = column ? expressionOf(column) : given;
    const subject = subjectOf(key);
    const byChildren = childrenTerm(key, references, (term, ...rest) =>
      refuse(column ? given : term, ...rest),
    );
    const descending = direction ? direction === 'desc' : descendingByDefault;
    return {
      ...(byChildren ?? { ...subject, declared: declaredOrder(kind, subject.path) }),
      descending,
    };
  });
}

/** What `page_cursor` makes of a page. */
function cursorOf(
  parameters: ListFields,
  sort: SortTerm[],
): Pick<Page, 'after' | 'cursor'> | undefined {
  const text = parameters.text('page_cursor');
  if (text === undefined) return undefined;
  const refusal = (message: string): Error =>
    invalid('INVALID_PARAMETER', message, { field: parameters.field('page_cursor') });
  if ((parameters.text('page_id') ?? parameters.count('page_token')) !== undefined) {
    throw refusal('Give page_cursor alone, without page_id or page_token.');
  }
  if (sort.some(({ expression }) => expression && readsClock(expression))) {
    throw refusal(
      'page_cursor cannot follow a sort that reads now(), which differs on each page. Use date(…).',
    );
  }
  if (text === 'start') return { after: undefined, cursor: 'start' };
  const start = decodeCursor(text, sort);
  if (start) return start;
  throw parameters.wrong(
    'page_cursor',
    '"start", or the next_page_cursor of a list with the same sort',
  );
}

export function planPage(
  parameters: ListFields,
  sort: SortTerm[],
  defaultSize: number,
  maxSize: number,
): Page {
  const size = parameters.count('page_size');
  const offset = parameters.count('page_token') ?? 0;
  const after = parameters.text('page_id');
  return {
    sort,
    size: size === undefined ? defaultSize : Math.min(size, maxSize),
    offset: after === undefined ? offset : 0,
    after,
    cursors: !parameters.flag('disable_pagination'),
    ...cursorOf(parameters, sort),
  };
}
