import type { Document } from 'mongodb';
import { cursorGone, type Answer } from '../../src/plan/executor.js';
import type { Page, Plan, SortTerm } from '../../src/plan/plan.js';
import { trimmer } from '../../src/plan/trimmer.js';
import type { JsonObject, Scalar } from '../../src/value/json.js';
import { ALL, allOf, not } from './conditions.js';
import { objectOf } from './documents.js';
import { asArray, firstOf, TEXT } from './fields.js';
import { specialKey } from './form.js';
import { countsOf, each, PARTITION, type Matches } from './matches.js';
import { COMPUTED, NotPushable } from './placements.js';
import { batchesByKeys } from './records.js';
import { declaredKey, storedScalar, storedText } from './scalars.js';

/** MongoDB sorts by at most 32 keys, and the uuid is one. */
const MOST_TERMS = 31;

/** The expression for a document's sort key: `null` where it has none, which MongoDB puts first. */
function keyOf({ path, descending, declared }: SortTerm): Document {
  const extreme = descending ? '$max' : '$min';
  const keys = firstOf(path, 'keys', 'times', 'numbers', 'scalars');
  if (declared.length === 0) return { [extreme]: keys };
  const pairs = { $zip: { inputs: [asArray(firstOf(path, 'scalars')), asArray(keys)] } };
  const place = { $indexOfArray: [{ $literal: declared.map(storedText) }, { $first: '$$this' }] };
  // A value that is not declared has the place -1, which picks its own key at the end.
  const choices = [...declared.map((_, i) => declaredKey(i)), { $last: '$$this' }];
  return { [extreme]: { $map: { input: pairs, in: { $arrayElemAt: [choices, place] } } } };
}

/** The key that `keyOf` gives a document which sorts by this value. */
function storedKey(value: Scalar | null, { declared }: SortTerm): unknown {
  if (value === null) return null;
  const place = declared.indexOf(value as string);
  return place >= 0 ? declaredKey(place) : (specialKey(value)?.[1] ?? storedScalar(value));
}

/** A page's order, as stages. */
interface PageStages {
  /** Leaves of a document its sort keys, its key, its partition and the fields in `kept`. */
  readonly keyed: (kept?: Document) => Document[];
  readonly sort: Document;
  /** Holds for a keyed document that comes after the page's cursor. */
  readonly after: Document;
}

async function orderOf({ session, kind, scope }: Matches, page: Page): Promise<PageStages> {
  const { sort, after } = page;
  if (sort.some(({ expression }) => expression)) throw new NotPushable(COMPUTED);
  if (sort.length > MOST_TERMS)
    throw new NotPushable(`MongoDB sorts by at most ${MOST_TERMS} paths.`);
  const _id = after === undefined ? undefined : storedText(after);
  if (sort.length === 0) {
    return {
      keyed: () => [],
      sort: { _id: 1 },
      after: _id === undefined ? ALL : { _id: { $gt: _id } },
    };
  }
  const keys = Object.fromEntries(sort.map((term, i) => [`s${i}`, keyOf(term)]));
  const order: PageStages = {
    keyed: (kept) => [{ $project: { [PARTITION]: 1, ...kept, ...keys } }],
    sort: {
      ...Object.fromEntries(sort.map((term, i) => [`s${i}`, term.descending ? -1 : 1])),
      _id: 1,
    },
    after: ALL,
  };
  if (after === undefined) return order;
  const [cursor]: Document[] =
    typeof page.cursor === 'object'
      ? [
          {
            _id,
            ...Object.fromEntries(
              page.cursor.keys.map((key, i) => [`s${i}`, storedKey(key, sort[i]!)]),
            ),
          },
        ]
      : await session.all(kind, [{ $match: allOf([{ _id }, scope]) }, ...order.keyed()]);
  if (!cursor) throw cursorGone(after);
  const branches = Object.entries(order.sort).map(([field, direction]) => {
    const sides = [`$${field}`, { $literal: cursor[field] }];
    return { case: { $ne: sides }, then: { [direction === 1 ? '$gt' : '$lt']: sides } };
  });
  return { ...order, after: { $expr: { $switch: { branches, default: false } } } };
}

function fromStart(order: PageStages, { offset }: Page, kept?: Document): Document[] {
  const skip = offset > 0 ? [{ $skip: offset }] : [];
  return [...order.keyed(kept), { $match: order.after }, { $sort: order.sort }, ...skip];
}

/** The keys of each partition's page, with one more where a next page exists. `keep` takes any text that came too. */
async function firstKeys(
  matches: Matches,
  page: Page,
  order: PageStages,
  most: number,
  keep: (documents: Document[]) => Promise<void>,
): Promise<Map<number, Document[]>> {
  const firsts = new Map<number, Document[]>();
  if (!matches.partitions) {
    // An index gives uuid order, so only the page is read. A sort would carry every object along.
    const shown = { $project: page.sort.length > 0 ? { _id: 1 } : { [TEXT]: 1 } };
    const stages = [...matches.stages, ...fromStart(order, page), { $limit: most }, shown];
    const keys: Document[] = [];
    for await (const batch of matches.session.batches(matches.kind, stages)) {
      if (page.sort.length === 0) await keep(batch.slice(0, page.size - keys.length));
      for (const { _id } of batch) keys.push({ _id });
    }
    return firsts.set(0, keys);
  }
  const top = { $topN: { n: page.offset + most, sortBy: order.sort, output: { _id: '$_id' } } };
  const stages = [
    ...order.keyed(),
    { $match: order.after },
    { $group: { _id: `$${PARTITION}`, top } },
    { $project: { top: { $slice: ['$top', page.offset, most] } } },
  ];
  let held = 0;
  await each(matches, stages, (partition) => {
    firsts.set(partition._id, partition.top);
    matches.run.allowance.check(
      'responseItems',
      (held += Math.min(partition.top.length, page.size)),
    );
  });
  return firsts;
}

/** The page of each answer that is wanted. Each batch is masked before the next is read. */
export async function pagesOf(matches: Matches, plan: Plan, page: Page): Promise<Answer[]> {
  const { session, kind, run, partitions = [0] } = matches;
  const order = await orderOf(matches, page);
  const most = Math.min(page.size, run.allowance.left('responseItems'), 2 ** 31 - 2) + 1;
  const objects = new Map<string, JsonObject>();
  const trim = trimmer(plan, run.allowance);
  async function keep(documents: Document[]): Promise<void> {
    for (const document of documents) {
      objects.set(document._id, trim(objectOf(document)));
      if (run.pace.due) await run.pace.rest();
    }
  }
  const firsts = await firstKeys(matches, page, order, most, keep);
  const more = [...firsts.values()].some(({ length }) => length > page.size);
  // `next_page_token` counts from the very start, wherever the cursor stands.
  const counting = more && page.cursors && page.after !== undefined;
  const passed = counting
    ? await countsOf(matches, [...order.keyed(), { $match: not(order.after) }])
    : undefined;

  const shown = partitions.map((partition) => firsts.get(partition)?.slice(0, page.size) ?? []);
  const documents = shown.flat();
  run.allowance.spend('responseItems', documents.length);
  const unread = new Set(
    documents.map(({ _id }) => _id as string).filter((id) => !objects.has(id)),
  );
  for await (const batch of batchesByKeys(session, kind, [...unread], { [TEXT]: 1 }))
    await keep(batch);
  return partitions.map((partition, i) => {
    const last = (firsts.get(partition)?.length ?? 0) <= page.size;
    const next = last ? undefined : (passed?.get(partition) ?? 0) + page.offset + page.size;
    return { page: { objects: shown[i]!.map(({ _id }) => objects.get(_id)!), next } };
  });
}

/** The pipeline for every match from a page's start on. */
export async function everyMatch(matches: Matches, page: Page): Promise<Document[]> {
  const kept = { [TEXT]: 1 };
  return [
    ...matches.stages,
    ...fromStart(await orderOf(matches, page), page, kept),
    { $project: kept },
  ];
}
