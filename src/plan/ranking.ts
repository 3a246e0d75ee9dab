// Sorts parents by their children. It needs only lists and references, so it works on every executor.
import { collationOf } from '../filter/expression/functions.js';
import { pausable } from '../filter/pausable.js';
import { hasUuid } from '../filter/tree.js';
import { STEP } from '../pace.js';
import type { Json, JsonObject } from '../value/json.js';
import { extremeKey, type SortKey } from '../value/order.js';
import { joinKeys, valuesAt } from '../value/values-at.js';
import { cursorGone, type Answer, type Reader, type Run } from './executor.js';
import type { Plan, SortTerm } from './plan.js';
import { cursorPosition, firstRows, isAfter, orderOf, sortKeyReader, uuidOf } from './top-rows.js';
import type { PositionedRow } from './top-rows.js';

/** An answer, and the sort keys of the last object on its page where they are not the object's own. */
export interface RankedAnswer extends Answer {
  readonly lastKeys?: readonly SortKey[] | undefined;
}

/** Each parent's count or first measure, as a sort key. One pass serves all. */
async function childKeys(
  plan: Plan,
  term: SortTerm,
  parents: readonly JsonObject[],
  reader: Reader,
): Promise<SortKey[]> {
  const { children, descending } = term;
  const reference = plan.references.find(({ key }) => key === children!.key)!;
  const summary = children!.by === 'measure' ? reference.plan.summary : undefined;
  const only = {
    count: !summary,
    summary,
    grouping: undefined,
    page: undefined,
    ranking: undefined,
  };
  const answers = await reader.selectEach(
    { ...reference, plan: { ...reference.plan, ...only } },
    parents.map((parent) => joinKeys(parent, reference.from)),
  );
  const first = summary?.columns[0];
  return answers.map(({ count, rows }) => {
    const value: Json | undefined = first ? rows![0]?.[first.name] : count;
    return extremeKey(valuesAt(value, []), descending, collationOf(term));
  });
}

/** The object that a `page_id` names. It need not match the filter, but must be in scope. */
async function objectAfter(plan: Plan, uuid: string, reader: Reader): Promise<JsonObject> {
  const { page } = await reader.select({
    ...plan,
    filter: hasUuid(uuid),
    references: plan.references.map((reference) => ({ ...reference, keep: undefined })),
  });
  const object = page!.objects.find((candidate) => candidate.uuid === uuid);
  if (!object) throw cursorGone(uuid);
  return object;
}

/** Runs `select`, whose pages hold every match of a plan with a `ranking`, and cuts each to its page. */
export async function rankedAnswers(
  plan: Plan,
  select: () => Promise<Answer[]>,
  reader: Reader,
  { pace, allowance }: Run,
): Promise<RankedAnswer[]> {
  const page = plan.ranking!;
  const refund = allowance.provisional();
  const answers = await select();
  const parents = answers.flatMap((answer) => answer.page!.objects);
  const byId = page.after !== undefined && !page.cursor;
  if (byId) {
    const listed = parents.find(({ uuid }) => uuid === page.after);
    parents.push(listed ?? (await objectAfter(plan, page.after, reader)));
  }
  const keyReaders: ((row: JsonObject, index: number) => SortKey)[] = [];
  for (const term of page.sort) {
    const keys = term.children && (await childKeys(plan, term, parents, reader));
    keyReaders.push(keys ? (_, index) => keys[index]! : sortKeyReader(term, plan.now));
  }
  refund();

  const positioned = (index: number, place: number): PositionedRow => {
    const row = parents[index]!;
    const keys = keyReaders.map((read) => read(row, index));
    // A uuid settles a tie. Only rows without one need their position, which writes would move.
    return { row, keys, uuid: uuidOf(row), position: uuidOf(row) === '' ? place : 0 };
  };
  const start = byId
    ? await pace.run(pausable(() => positioned(parents.length - 1, 0)))
    : cursorPosition(page);
  const order = orderOf(page.sort);
  const ranked: RankedAnswer[] = [];
  let index = 0;
  for (const answer of answers) {
    const all: PositionedRow[] = [];
    const { length } = answer.page!.objects;
    const positionSome = (): void => {
      do all.push(positioned(index, all.length));
      while (++index % STEP !== 0 && all.length < length);
    };
    while (all.length < length) {
      await pace.run(pausable(positionSome));
      await pace.rest();
    }
    const rows = start ? all.filter((row) => isAfter(row, start, order)) : all;
    const end = page.offset + page.size;
    const shown = (await pace.run(firstRows({ rows, bar: undefined }, end, order))).slice(
      page.offset,
    );
    allowance.spend('responseItems', shown.length);
    const next = end < rows.length ? all.length - rows.length + end : undefined;
    const last = shown.at(-1);
    const objects = shown.map(({ row }) => row);
    ranked.push({
      ...answer,
      page: { objects, next, lastPosition: last?.position },
      lastKeys: last?.keys,
    });
  }
  return ranked;
}
