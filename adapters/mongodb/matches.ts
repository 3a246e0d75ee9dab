import type { Document } from 'mongodb';
import type { Run } from '../../src/plan/executor.js';
import { partitionsOf } from '../../src/executors/stream/executor.js';
import type { Scalar } from '../../src/value/json.js';
import type { Path } from '../../src/value/path.js';
import { reaches } from './conditions.js';
import { asArray, firstOf } from './fields.js';
import { storedScalar } from './scalars.js';
import type { Session } from './session.js';

/** The field that numbers the partition to which a match belongs. Without it the partition is 0. */
export const PARTITION = '_o';

/**
 * The matches of a plan, inside the database. Each belongs to a partition: a list has one, and a
 * reference has one for each set of parents with the same keys.
 */
export interface Matches {
  readonly session: Session;
  readonly run: Run;
  readonly kind: string;
  /** The query for the plan's scope alone. */
  readonly scope: Document;
  /** The stages that give each match once for each of its partitions. */
  readonly stages: readonly Document[];
  /** The partition of each answer that is wanted, for a reference. */
  readonly partitions?: readonly number[];
}

/** The matches that are children of some parents. */
export function childrenOf(
  matches: Matches,
  to: Path,
  parents: readonly (readonly Scalar[])[],
): Matches {
  const { partitions, byKey } = partitionsOf(parents);
  // MongoDB hashes a constant array. A key that is not in it gives -1, which picks the last list.
  const place = { $indexOfArray: [{ $literal: byKey.keys.map(storedScalar) }, '$$this'] };
  const owners = { $arrayElemAt: [{ $literal: [...byKey.values, []] }, place] };
  const all = {
    input: asArray(firstOf(to, 'scalars')),
    initialValue: [],
    in: { $setUnion: ['$$value', owners] },
  };
  const stages = [
    { $match: reaches(to, byKey.keys) },
    ...matches.stages,
    { $set: { [PARTITION]: { $reduce: all } } },
    { $unwind: `$${PARTITION}` },
  ];
  return { ...matches, stages, partitions };
}

/** Runs more stages on the matches, and hands over each result. */
export async function each(
  matches: Matches,
  stages: readonly Document[],
  take: (result: Document) => void,
): Promise<void> {
  const { session, run, kind } = matches;
  for await (const batch of session.batches(kind, [...matches.stages, ...stages])) {
    for (const result of batch) take(result);
    await run.pace.rest();
  }
}

/** How many matches each partition has, of those that pass `stages`. */
export async function countsOf(
  matches: Matches,
  stages: readonly Document[] = [],
): Promise<Map<number, number>> {
  const counts = new Map<number, number>();
  const group = { $group: { _id: matches.partitions ? `$${PARTITION}` : 0, count: { $sum: 1 } } };
  await each(matches, [...stages, group], ({ _id, count }) => counts.set(_id, count));
  return counts;
}
