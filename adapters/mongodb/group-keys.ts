// How documents come by their group keys in MongoDB, and what those keys mean.
import type { Document } from 'mongodb';
import type { TimeGrouping } from '../../src/aggregate/grouping.js';
import { entryOf, type Entry, type Input } from '../../src/aggregate/vector.js';
import { bucketsOf } from '../../src/value/buckets.js';
import type { Path } from '../../src/value/path.js';
import { someOf } from './conditions.js';
import { asArray, fieldOf, firstOf } from './fields.js';
import { valueOf } from './form.js';
import { dateOfKey, timeKey } from './scalars.js';

export interface GroupKeys {
  /** The stages that give a document once for each of its groups. */
  readonly stages: readonly Document[];
  /** The expressions for the parts of a key. */
  readonly parts: readonly unknown[];
  /** The entry that a part stands for. */
  read(part: unknown): Entry;
}

/** Says that a path which was taken to hold one time holds a list. */
export class ListMet extends Error {}

/** The expression for the value at a path. Where there is none it gives `none`, or is missing. */
export function wholeValue(path: Path, ...none: unknown[]): Document {
  return { $ifNull: [firstOf(path, 'scalars'), firstOf(path, 'members'), ...none] };
}

/** The stages that repeat a document for each combination of the elements of some arrays. */
function unwound(arrays: readonly unknown[], most: number): Pick<GroupKeys, 'stages' | 'parts'> {
  const names = arrays.map((_, i) => `_k${i}`);
  const parts = names.map((name) => `$${name}`);
  const set = (values: readonly unknown[]): Document => ({
    $set: Object.fromEntries(names.map((name, i) => [name, values[i]])),
  });
  // A document with more combinations than a response may hold gives `null`s, and is not multiplied out.
  const tooMany = { $gt: [{ $multiply: parts.map((part) => ({ $size: part })) }, most] };
  const guard =
    parts.length > 1 ? [set(parts.map((part) => ({ $cond: [tooMany, [null], part] })))] : [];
  return { stages: [set(arrays), ...guard, ...parts.map((part) => ({ $unwind: part }))], parts };
}

/** `most` is the number of groups that the response may still hold. */
export function valueKeys(keys: readonly Input[], most: number): GroupKeys {
  // No form holds an empty array, so one stands for the empty group.
  const read = (part: unknown): Entry =>
    Array.isArray(part) && part.length === 0 ? undefined : entryOf(valueOf(part)!);
  if (keys.every(({ view }) => view === 'whole'))
    return { stages: [], parts: keys.map(({ path }) => wholeValue(path, [])), read };
  const elements = keys.map(({ path }) => ({
    $setUnion: [asArray(wholeValue(path, [[]]))],
  }));
  return { ...unwound(elements, most), read };
}

/** Without `lists`, the one path is taken to hold one time, which saves unwinding each document. */
export function timeKeys(grouping: TimeGrouping, lists: boolean): GroupKeys {
  const [first, last] = [timeKey(grouping.start), timeKey(grouping.end)];
  const fields = grouping.paths.map((path) => fieldOf(path, 'times'));
  const inWindow = {
    $match: someOf(fields.map((field) => ({ [field]: { $gte: first, $lte: last } }))),
  };
  const bucket = (key: string): Document => ({
    $dateTrunc: {
      date: dateOfKey(key),
      unit: grouping.interval,
      binSize: grouping.size,
      startOfWeek: 'sunday',
    },
  });
  const buckets = bucketsOf(grouping);
  const read = (start: unknown): number => {
    if (start === null) throw new ListMet();
    return buckets.indexOf((start as Date).getTime());
  };
  if (!lists) {
    const time = `$${fields[0]}`;
    return {
      stages: [inWindow],
      parts: [{ $cond: [{ $isArray: [time] }, null, bucket(time)] }],
      read,
    };
  }
  const times = {
    input: { $concatArrays: fields.map((field) => asArray(`$${field}`)) },
    cond: { $and: [{ $gte: ['$$this', first] }, { $lte: ['$$this', last] }] },
  };
  const starts = { $setUnion: [{ $map: { input: { $filter: times }, in: bucket('$$this') } }] };
  const { stages, parts } = unwound([starts], Infinity);
  return { stages: [inWindow, ...stages], parts, read };
}
