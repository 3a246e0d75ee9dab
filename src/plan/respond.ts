import { Allowance } from '../aggregate/allowance.js';
import { pausable } from '../filter/pausable.js';
import type { Limits } from '../limits.js';
import { Pace } from '../pace.js';
import { copy, isObject, put, type JsonObject } from '../value/json.js';
import { joinKeys } from '../value/values-at.js';
import type { Answer, Executor, Reader, Run } from './executor.js';
import { encodeCursor } from './page-cursor.js';
import type { Plan } from './plan.js';
import { rankedAnswers, type RankedAnswer } from './ranking.js';
import type { ListResponse, PageResponse, QueryResponse } from './response.js';
import { shaperOf } from './select.js';
import { sortKeyReader, uuidOf } from './top-rows.js';

export interface RespondOptions {
  readonly limits: Limits;
  readonly signal?: AbortSignal | undefined;
  /** Skips copying: the objects may share structure with stored ones, and must not be changed. */
  readonly borrow?: boolean | undefined;
  /** Beside `borrow`: a page that shows objects as they are stored may hold `JsonText`. */
  readonly asText?: boolean | undefined;
}

type References = Record<string, QueryResponse>;

function cursorsOf(plan: Plan, { page: answered, lastKeys }: RankedAnswer): PageResponse {
  const { objects, next, lastPosition = Infinity } = answered!;
  const page = plan.ranking ?? plan.page;
  if (next === undefined || !page?.cursors) return {};
  const last = objects.at(-1);
  // A row of a file may have no uuid; the offset still leads on.
  const byId = typeof last?.uuid === 'string' && { next_page_id: last.uuid };
  if (!page.cursor || !last) return { ...byId, next_page_token: next };
  const keys = lastKeys ?? page.sort.map((term) => sortKeyReader(term, plan.now)(last));
  const cursor = encodeCursor(page.sort, { keys, uuid: uuidOf(last), position: lastPosition });
  return { ...byId, next_page_token: next, next_page_cursor: cursor };
}

function withReferences(object: JsonObject, references: References): JsonObject {
  const meta = isObject(object.meta) ? object.meta : {};
  return { ...object, meta: { ...meta, references: references as unknown as JsonObject } };
}

/** Runs `select`, and sorts and pages its answers if the plan has a `ranking`. */
export const answersTo = (
  plan: Plan,
  select: () => Promise<Answer[]>,
  reader: Reader,
  run: Run,
): Promise<RankedAnswer[]> => (plan.ranking ? rankedAnswers(plan, select, reader, run) : select());

/** Masks a plan's objects and answers their references: one pass each, however many objects. */
export async function present(
  plan: Plan,
  objects: readonly JsonObject[],
  reader: Reader,
  run: Run,
  borrow: boolean,
): Promise<JsonObject[]> {
  run.allowance.spend('referenceResults', objects.length * plan.references.length);
  const references = plan.references.length > 0 ? objects.map((): References => ({})) : [];
  for (const reference of references.length > 0 ? plan.references : []) {
    const parents = objects.map((object) => joinKeys(object, reference.from));
    const answers = await answersTo(
      reference.plan,
      () => reader.selectEach(reference, parents),
      reader,
      run,
    );
    const responses = await responsesTo(reference.plan, answers, reader, run, borrow);
    responses.forEach((response, i) => {
      put(references[i]!, reference.key, { '@type': reference.plan.type, ...response });
    });
  }
  const shape = shaperOf(plan);
  const computed = plan.select?.filter(({ expression }) => expression) ?? [];
  const presented: JsonObject[] = [];
  for (const [i, object] of objects.entries()) {
    // A selected column may read the results of references.
    const whole = plan.select && references[i] ? withReferences(object, references[i]) : object;
    const shaped =
      computed.length > 0 ? await run.pace.run(pausable(() => shape(whole))) : shape(whole);
    for (const { name } of computed) run.allowance.hold(shaped[name]);
    const masked = borrow ? shaped : copy(shaped);
    presented.push(references[i] ? withReferences(masked, references[i]) : masked);
    if (i % 128 === 127 || (computed.length > 0 && run.pace.due)) await run.pace.rest();
  }
  return presented;
}

async function responsesTo(
  plan: Plan,
  answers: readonly RankedAnswer[],
  reader: Reader,
  run: Run,
  borrow: boolean,
): Promise<ListResponse[]> {
  const all: JsonObject[] = [];
  for (const { page } of answers) for (const object of page?.objects ?? []) all.push(object);
  const presented = all.length > 0 ? await present(plan, all, reader, run, borrow) : [];
  let used = 0;
  const responses: ListResponse[] = [];
  for (const answer of answers) {
    const { count, groups, rows, page } = answer;
    const response: ListResponse = {};
    if (page) {
      const objects = presented.slice(used, (used += page.objects.length));
      const isLast = page.next === undefined;
      const cursors = isLast ? {} : await run.pace.run(pausable(() => cursorsOf(plan, answer)));
      response.list = { objects, response: cursors };
    }
    if (count !== undefined) response.count_response = { count };
    if (groups) response.group_response = { groups };
    if (rows) response.summary_response = { rows };
    responses.push(response);
  }
  return responses;
}

/** Runs a plan on any executor, and gives the API's response, without the outermost `@type`. */
export async function respond(
  plan: Plan,
  executor: Executor,
  { limits, signal, borrow = false, asText }: RespondOptions,
): Promise<ListResponse> {
  const pace = new Pace(signal);
  const isWhole = !plan.mask && !plan.select && !plan.ranking && plan.references.length === 0;
  const run = {
    pace,
    asText: asText && borrow && isWhole,
    allowance: new Allowance(limits, pace.meter),
  };
  const reader = await executor.open(plan, run);
  try {
    const answers = await answersTo(plan, async () => [await reader.select(plan)], reader, run);
    const [response] = await responsesTo(plan, answers, reader, run, borrow);
    return response!;
  } finally {
    await reader.close();
  }
}
