import { Allowance } from '../aggregate/allowance.js';
import type { Limits } from '../limits.js';
import { masker } from '../mask/read-mask.js';
import { Pace } from '../pace.js';
import { copy, isObject, put, type JsonObject } from '../value/json.js';
import { joinKeys } from '../value/values-at.js';
import type { Answer, Executor, Reader, Run } from './executor.js';
import type { Page, Plan } from './plan.js';
import type { ListResponse, PageResponse, QueryResponse } from './response.js';

export interface RespondOptions {
  readonly limits: Limits;
  readonly signal?: AbortSignal | undefined;
  /** Skips copying: the objects may share structure with stored ones, and must not be changed. */
  readonly borrow?: boolean | undefined;
}

type References = Record<string, QueryResponse>;

function cursorsOf(
  page: Page | undefined,
  { objects, next }: NonNullable<Answer['page']>,
): PageResponse {
  if (next === undefined || !page?.cursors) return {};
  // A row of a file may have no uuid; the offset still leads on.
  const uuid = objects.at(-1)?.uuid;
  return typeof uuid === 'string'
    ? { next_page_id: uuid, next_page_token: next }
    : { next_page_token: next };
}

function withReferences(object: JsonObject, references: References): JsonObject {
  const meta = isObject(object.meta) ? object.meta : {};
  return { ...object, meta: { ...meta, references: references as unknown as JsonObject } };
}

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
    const answers = await reader.selectEach(reference, parents);
    const responses = await responsesTo(reference.plan, answers, reader, run, borrow);
    responses.forEach((response, i) => {
      put(references[i]!, reference.key, { '@type': reference.plan.type, ...response });
    });
  }
  const mask = masker(plan.mask);
  const presented: JsonObject[] = [];
  for (const [i, object] of objects.entries()) {
    const masked = borrow ? mask(object) : copy(mask(object));
    presented.push(references[i] ? withReferences(masked, references[i]) : masked);
    if (i % 128 === 127) await run.pace.rest();
  }
  return presented;
}

async function responsesTo(
  plan: Plan,
  answers: readonly Answer[],
  reader: Reader,
  run: Run,
  borrow: boolean,
): Promise<ListResponse[]> {
  const all: JsonObject[] = [];
  for (const { page } of answers) for (const object of page?.objects ?? []) all.push(object);
  const presented = all.length > 0 ? await present(plan, all, reader, run, borrow) : [];
  let used = 0;
  return answers.map(({ count, groups, page }) => {
    const response: ListResponse = {};
    if (page) {
      const objects = presented.slice(used, (used += page.objects.length));
      response.list = { objects, response: cursorsOf(plan.page, page) };
    }
    if (count !== undefined) response.count_response = { count };
    if (groups) response.group_response = { groups };
    return response;
  });
}

/** Runs a plan on any executor, and gives the API's response, without the outermost `@type`. */
export async function respond(
  plan: Plan,
  executor: Executor,
  { limits, signal, borrow = false }: RespondOptions,
): Promise<ListResponse> {
  const run = { pace: new Pace(signal), allowance: new Allowance(limits) };
  const reader = await executor.open(plan, run);
  try {
    const [response] = await responsesTo(plan, [await reader.select(plan)], reader, run, borrow);
    return response!;
  } finally {
    await reader.close();
  }
}
