// Groups and time buckets. One pass counts them; each measure that needs more takes a pass of its own.
import type { Document } from 'mongodb';
import { aggregationOf, type AnyGrouping } from '../../src/aggregate/aggregation.js';
import { Aggregator } from '../../src/aggregate/aggregator.js';
import { Allowance } from '../../src/aggregate/allowance.js';
import { GroupIndex } from '../../src/aggregate/group-index.js';
import { shownGroups } from '../../src/aggregate/group-key.js';
import { GroupTable } from '../../src/aggregate/group-table.js';
import { MEASURES } from '../../src/aggregate/measures.js';
import { newDictionary, type Dictionary } from '../../src/aggregate/vector.js';
import { resolveLimits } from '../../src/limits.js';
import { STEP } from '../../src/pace.js';
import { groupedAnswers, type GroupedAnswer } from '../../src/plan/grouped-answer.js';
import type { Instant } from '../../src/value/time.js';
import { isFailure } from './failures.js';
import { firstOf } from './fields.js';
import { unfaithful } from './form.js';
import { ListMet, timeKeys, valueKeys, wholeValue, type GroupKeys } from './group-keys.js';
import { grouped, type Accumulators } from './grouped.js';
import { each, PARTITION, type Matches } from './matches.js';
import { GROUP, passFor, type MeasurePass } from './measures.js';

/** Feeds the engine's aggregator with what MongoDB has already grouped. */
class GroupPasses {
  readonly #aggregator: Aggregator;
  readonly #inputs: Dictionary[];
  /** The expression for a group's identity: its partition and the parts of its key. */
  readonly #id: Document;
  /** For each distinct count that MongoDB has made by itself: the count of each group. */
  readonly #distinctCounts = new Map<number, number[]>();
  #listed = 0;

  constructor(
    readonly matches: Matches,
    readonly grouping: AnyGrouping,
    readonly keys: GroupKeys,
  ) {
    const aggregation = aggregationOf(grouping);
    const index = new GroupIndex(keys.parts.map(newDictionary));
    this.#inputs = aggregation.measures.map(newDictionary);
    // The passes check the request's allowance themselves, partition by partition.
    const unlimited = new Allowance(resolveLimits({ groups: Infinity, responseItems: Infinity }));
    this.#aggregator = new Aggregator(aggregation, index, this.#inputs, unlimited);
    const parts = Object.fromEntries(keys.parts.map((part, i) => [`k${i}`, part]));
    // A summary may have no key, and MongoDB refuses to project an empty identity.
    const whole = keys.parts.length > 0 ? parts : { partition: { $literal: 0 } };
    this.#id = matches.partitions ? { ...parts, partition: `$${PARTITION}` } : whole;
  }

  /** With `sets`, the first pass also counts distinct values, which may be too many for one stage. */
  async run(sets: boolean): Promise<GroupTable> {
    const { measures } = this.#aggregator.aggregation;
    await this.#count(measures.flatMap(({ name }, i) => (sets && name === 'distinct' ? [i] : [])));
    const table = await this.matches.run.pace.run(GroupTable.of(this.#aggregator));
    if (this.#aggregator.index.size === 0) return table;
    for (const [i, measure] of measures.entries()) {
      if (measure.name === 'distinct') {
        const counts = this.#distinctCounts.get(i) ?? (await this.#countDistinct(passFor(measure)));
        table.results[i] = (group) => counts[group] ?? 0;
      } else {
        const lists = MEASURES[measure.name].sort && (await this.#shown(table));
        await this.#feed(i, passFor(measure), lists);
      }
    }
    return table;
  }

  #each(stages: readonly Document[], take: (result: Document) => void): Promise<void> {
    return each(this.matches, [...this.keys.stages, ...stages], take);
  }

  #groupOf(id: Document): number {
    const { index } = this.#aggregator;
    return index.groupOf(id.partition ?? 0, (key) =>
      index.dictionaries[key]!.codeOf(this.keys.read(id[`k${key}`])),
    );
  }

  /** Counts the groups, and the values of those of the `distinct` measures that meet no list. */
  async #count(distinct: readonly number[]): Promise<void> {
    const sets: Accumulators = {};
    const sizes: Document = {};
    for (const i of distinct) {
      const { path } = this.#aggregator.aggregation.measures[i]!;
      const isList = { $isArray: [firstOf(path, 'scalars')] };
      sets[`u${i}`] = ['$addToSet', { $cond: [isList, null, wholeValue(path)] }];
      sizes[`u${i}`] = { $cond: [{ $in: [null, `$u${i}`] }, null, { $size: `$u${i}` }] };
      this.#distinctCounts.set(i, []);
    }
    const stages = grouped(this.#id, { count: ['$sum', 1], ...sets });
    if (distinct.length > 0) stages.push({ $set: sizes });
    // Unless all are shown, a partition's groups are spent only once the response has chosen among them.
    const { showsAll } = this.#aggregator.aggregation;
    const held: number[] = [];
    let shown = 0;
    await this.#each(stages, (result) => {
      const partition: number = result._id.partition ?? 0;
      held[partition] = (held[partition] ?? 0) + 1;
      if (showsAll) shown++;
      this.matches.run.allowance.check('groups', Math.max(held[partition], shown));
      const group = this.#groupOf(result._id);
      this.#aggregator.addCount(group, result.count);
      for (const [i, counts] of this.#distinctCounts) {
        if (result[`u${i}`] === null) this.#distinctCounts.delete(i);
        else counts[group] = result[`u${i}`];
      }
    });
  }

  /** Says whether a group is in the response, since one that `limit` drops needs no lists. */
  async #shown(table: GroupTable): Promise<(group: number) => boolean> {
    const { grouping } = this;
    if (grouping.by !== 'value' || grouping.limit === undefined) return () => true;
    const shown = new Set<number>();
    for (let partition = 0; partition < table.partitions; partition++) {
      const { groups } = await this.matches.run.pace.run(shownGroups(grouping, table, partition));
      for (let i = 0; i < groups.length; i++) shown.add(groups[i]!);
    }
    return (group) => shown.has(group);
  }

  #stagesOf({ values, stages }: MeasurePass): Document[] {
    return [
      { $project: { _id: 0, [GROUP]: this.#id, value: values } },
      { $unwind: '$value' },
      ...stages,
    ];
  }

  async #countDistinct(pass: MeasurePass): Promise<number[]> {
    const counts: number[] = [];
    const least = { $min: { $cond: [{ $eq: ['$_id.value', null] }, 0, 1] } };
    const count = { $group: { _id: '$_id.group', count: { $sum: 1 }, faithful: least } };
    await this.#each([...this.#stagesOf(pass), count], ({ _id, count, faithful }) => {
      if (!faithful) throw unfaithful();
      counts[this.#groupOf(_id)] = count;
    });
    return counts;
  }

  /** `isListed` is given for a measure that makes lists. */
  #feed(i: number, pass: MeasurePass, isListed?: (group: number) => boolean): Promise<void> {
    const { accumulators, aggregation } = this.#aggregator;
    const coded = MEASURES[aggregation.measures[i]!.name].view === 'distinct';
    const [entries, groups] = [new Int32Array(STEP), new Int32Array(STEP)];
    return this.#each(this.#stagesOf(pass), (result) => {
      const group = this.#groupOf(result._id.group);
      const added = pass.read(result);
      if (isListed?.(group) === false) return;
      if (isListed && (aggregation.showsAll || this.grouping.by === 'value'))
        this.matches.run.allowance.check('responseItems', ++this.#listed);
      if ('state' in added) return accumulators[i]!.merge(added.state, 0, group);
      const code = coded ? this.#inputs[i]!.codeOf(added.entry) : 0;
      const values = coded ? this.#inputs[i]!.values : [added.entry];
      for (let left = added.count; left > 0; left -= STEP) {
        const length = Math.min(left, STEP);
        accumulators[i]!.add({
          values,
          entries: entries.subarray(0, length).fill(code),
          groups: groups.subarray(0, length).fill(group),
        });
      }
    });
  }
}

/** Tries the quick pipelines first, and slower ones when the data turns out to need them. */
async function tableOf(matches: Matches, grouping: AnyGrouping): Promise<GroupTable> {
  const aggregation = aggregationOf(grouping);
  let lists = aggregation.keys.length > 1;
  let sets = aggregation.measures.some(({ name }) => name === 'distinct');
  for (;;) {
    const keys =
      grouping.by === 'time'
        ? timeKeys(grouping, lists)
        : valueKeys(aggregation.keys, matches.run.allowance.left('groups'));
    try {
      return await new GroupPasses(matches, grouping, keys).run(sets);
    } catch (error) {
      if (error instanceof ListMet && !lists) lists = true;
      else if (isFailure(error, 'stageTooLarge') && sets) sets = false;
      else throw error;
    }
  }
}

/** The groups of each answer that is wanted. */
export async function groupsInDatabase(
  matches: Matches,
  grouping: AnyGrouping,
  now: Instant,
): Promise<GroupedAnswer[]> {
  const { pace, allowance } = matches.run;
  const groupsOf = await pace.run(
    groupedAnswers(grouping, await tableOf(matches, grouping), now, allowance),
  );
  const answers: GroupedAnswer[] = [];
  for (const partition of matches.partitions ?? [0]) {
    answers.push(await pace.run(groupsOf(partition)));
    if (pace.due) await pace.rest();
  }
  return answers;
}
