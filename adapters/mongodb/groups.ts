// Groups and time buckets. One pass counts them; each measure that needs more takes a pass of its own.
import type { Document } from 'mongodb';
import type { Grouping, Measures } from '../../src/aggregate/grouping.js';
import {
  bucketResponse,
  groupResponse,
  type Group,
  type Totals,
} from '../../src/aggregate/totals.js';
import {
  addValue,
  emptyTotal,
  mergeTotal,
  type ValueTotal,
} from '../../src/aggregate/value-total.js';
import { sortInSteps, type Work } from '../../src/pace.js';
import { canonicalJson } from '../../src/value/json.js';
import { compareText } from '../../src/value/text.js';
import { isFailure } from './failures.js';
import { asArray, firstOf } from './fields.js';
import { unfaithful, valueOf } from './form.js';
import { ListMet, timeKeys, valueAt, valueKeys, type GroupKeys } from './group-keys.js';
import { grouped, type Accumulators } from './grouped.js';
import { each, SHARE, type Matches } from './matches.js';
import { originalText } from './scalars.js';

/** Integers up to this size are summed in 64 bits, which takes two thousand million to overflow. */
const SMALL = 2 ** 32;
/**
 * The field that carries a group's identity. No form has it: projected onto a field that holds a list,
 * the identity would be set in each element.
 */
const GROUP = '_g';

/** The total of one value met several times, by doubling. */
function repeated(value: number, times: number): ValueTotal {
  const total = times > 1 ? repeated(value, Math.floor(times / 2)) : emptyTotal();
  if (times > 1) mergeTotal(total, structuredClone(total));
  if (times % 2 === 1) addValue(total, value);
  return total;
}

function splitLong(long: unknown): number[] {
  const whole = BigInt(String(long));
  return [Number(whole), Number(whole - BigInt(Number(whole)))];
}

class Tally<Key> {
  readonly #shares = new Map<number, Map<Key, Totals<Key>>>();
  /** The expression for a group's identity: its share and the parts of its key. */
  readonly #id: Document;
  /** The groups that `limit` drops, which need no lists. */
  readonly #cut = new Set<Totals<Key>>();
  #items = 0;

  constructor(
    readonly matches: Matches,
    readonly grouping: Grouping,
    readonly keys: GroupKeys<Key>,
  ) {
    const parts = Object.fromEntries(keys.parts.map((part, i) => [`k${i}`, part]));
    this.#id = matches.shares ? { ...parts, share: `$${SHARE}` } : parts;
  }

  totalsOf(share: number): Totals<Key>[] {
    return [...(this.#shares.get(share)?.values() ?? [])];
  }

  async gather(): Promise<this> {
    const { uniques, uuids, value } = this.grouping;
    const counted = await this.#count(
      uniques.flatMap(({ values }, i) => (values ? [] : [i])),
    ).catch((error: unknown) =>
      isFailure(error, 'stageTooLarge') ? this.#count([]) : Promise.reject(error),
    );
    if (this.#shares.size === 0) return this;
    if (uuids || uniques.some(({ values }) => values)) await this.#markCut();
    for (const [i, { values }] of uniques.entries()) {
      if (values) await this.#listUniques(i);
      else if (!counted.has(i)) await this.#countUniques(i);
    }
    if (uuids) await this.#listUuids();
    if (value) await this.#addValues(value);
    return this;
  }

  #each(stages: Document[], take: (result: Document) => void): Promise<void> {
    return each(this.matches, [...this.keys.stages, ...stages], take);
  }

  #keyOf(id: Document): Key {
    return this.keys.read(this.keys.parts.map((_, i) => id[`k${i}`]));
  }

  #find(id: Document): Totals<Key> {
    return this.#shares.get(id.share ?? 0)!.get(this.#keyOf(id))!;
  }

  /** Counts the groups, and the values of those of `uniques` that hold no list. Says which those are. */
  async #count(uniques: number[]): Promise<Set<number>> {
    const { allowance } = this.matches.run;
    const counted = new Set(uniques);
    const sets: Accumulators = {};
    const sizes: Document = {};
    for (const i of uniques) {
      const { path } = this.grouping.uniques[i]!;
      const isList = { $isArray: [firstOf(path, 'scalars')] };
      sets[`u${i}`] = ['$addToSet', { $cond: [isList, null, valueAt(path)] }];
      sizes[`u${i}`] = { $cond: [{ $in: [null, `$u${i}`] }, null, { $size: `$u${i}` }] };
    }
    const stages = grouped(this.#id, { count: ['$sum', 1], ...sets });
    if (uniques.length > 0) stages.push({ $set: sizes });
    const limit = (this.grouping.by === 'value' && this.grouping.limit) || Infinity;
    let shown = 0;
    this.#shares.clear();
    await this.#each(stages, (group) => {
      const [share = 0, key] = [group._id.share, this.#keyOf(group._id)];
      const held = (this.#shares.get(share)?.size ?? 0) + 1;
      if (held <= limit) shown++;
      allowance.check('groups', Math.max(held, shown));
      for (const i of counted) if (group[`u${i}`] === null) counted.delete(i);
      const found = this.grouping.uniques.map(({ values }, i) =>
        values ? [] : (group[`u${i}`] ?? 0),
      );
      if (!this.#shares.has(share)) this.#shares.set(share, new Map());
      this.#shares.get(share)!.set(key, { key, count: group.count, uniques: found });
    });
    return counted;
  }

  async #markCut(): Promise<void> {
    if (this.grouping.by === 'time' || this.grouping.limit === undefined) return;
    const { pace } = this.matches.run;
    for (const share of this.#shares.keys()) {
      const ranked = await pace.run(
        sortInSteps(
          this.totalsOf(share),
          (a, b) => b.count - a.count || compareText(String(a.key), String(b.key)),
        ),
      );
      for (const totals of ranked.slice(this.grouping.limit)) this.#cut.add(totals);
      if (pace.due) await pace.rest();
    }
  }

  /** The totals that get one more item in a list, unless the group will not be shown. */
  #listing(id: Document): Totals<Key> | undefined {
    const totals = this.#find(id);
    if (this.#cut.has(totals)) return undefined;
    this.matches.run.allowance.check('responseItems', ++this.#items);
    return totals;
  }

  /** The stages that give each group's distinct values at a path, as `{ _id: { group, value } }`. */
  #pairs(index: number): Document[] {
    return [
      {
        $project: { _id: 0, [GROUP]: this.#id, value: valueAt(this.grouping.uniques[index]!.path) },
      },
      { $unwind: '$value' },
      { $group: { _id: { group: `$${GROUP}`, value: '$value' } } },
    ];
  }

  #countUniques(index: number): Promise<void> {
    const least = { $min: { $cond: [{ $eq: ['$_id.value', null] }, 0, 1] } };
    const count = { $group: { _id: '$_id.group', count: { $sum: 1 }, faithful: least } };
    return this.#each([...this.#pairs(index), count], ({ _id, count, faithful }) => {
      if (!faithful) throw unfaithful();
      this.#find(_id).uniques![index] = count;
    });
  }

  #listUniques(index: number): Promise<void> {
    return this.#each(this.#pairs(index), ({ _id: { group, value } }) => {
      const json = canonicalJson(valueOf(value));
      (this.#listing(group)?.uniques![index] as string[] | undefined)?.push(json);
    });
  }

  #listUuids(): Promise<void> {
    return this.#each([{ $project: { [GROUP]: this.#id } }], ({ _id, [GROUP]: group }) => {
      const totals = this.#listing(group);
      if (totals) (totals.uuids ??= []).push(originalText(_id));
    });
  }

  /** MongoDB rounds as it sums fractions, so it only counts each one, and they are added here. */
  #addValues({ path, operator }: NonNullable<Measures['value']>): Promise<void> {
    const numbers = {
      $filter: { input: asArray(firstOf(path, 'scalars')), cond: { $isNumber: '$$this' } },
    };
    const value = { $concatArrays: [numbers, asArray(firstOf(path, 'integers'))] };
    const summing = operator === 'sum' || operator === 'avg';
    const small = {
      $and: [{ $lte: [{ $abs: '$value' }, SMALL] }, { $eq: [{ $trunc: '$value' }, '$value'] }],
    };
    const stages = [
      { $project: { _id: 0, [GROUP]: this.#id, value } },
      { $unwind: '$value' },
      { $set: { small: summing ? small : { $literal: true } } },
      {
        $group: {
          _id: { group: `$${GROUP}`, value: { $cond: ['$small', null, '$value'] } },
          count: { $sum: 1 },
          min: { $min: '$value' },
          max: { $max: '$value' },
          sum: { $sum: summing ? { $toLong: { $cond: ['$small', '$value', 0] } } : 0 },
        },
      },
    ];
    return this.#each(stages, ({ _id, count, min, max, sum }) => {
      const [least, most] = [Number(String(min)), Number(String(max))];
      const added =
        _id.value === null
          ? { count, min: least, max: most, parts: splitLong(sum) }
          : repeated(least, count);
      mergeTotal((this.#find(_id.group).value ??= emptyTotal()), added);
    });
  }
}

type Groups = Record<string, Group>;

/** The groups of each answer that is wanted. */
export async function groupsOf(matches: Matches, grouping: Grouping): Promise<Groups[]> {
  const { pace, allowance } = matches.run;
  let respond: (share: number) => Work<Groups>;
  if (grouping.by === 'value') {
    const keys = valueKeys(grouping, allowance.left('groups'));
    const tally = await new Tally(matches, grouping, keys).gather();
    respond = (share) => groupResponse(grouping, tally.totalsOf(share), allowance);
  } else {
    const gather = (lists: boolean): Promise<Tally<number>> =>
      new Tally(matches, grouping, timeKeys(grouping, lists)).gather();
    const tally = await gather(grouping.paths.length > 1).catch((error: unknown) =>
      error instanceof ListMet ? gather(true) : Promise.reject(error),
    );
    respond = (share) => bucketResponse(grouping, tally.totalsOf(share), allowance);
  }
  const answers: Groups[] = [];
  for (const share of matches.shares ?? [0]) {
    answers.push(await pace.run(respond(share)));
    if (pace.due) await pace.rest();
  }
  return answers;
}
