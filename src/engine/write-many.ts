// Writes to every object that passes a filter. They commit in batches, each object whole or not at all.
import { textOfError, TrommelError } from '../errors.js';
import { pausable } from '../filter/pausable.js';
import { predicateOf } from '../filter/predicate.js';
import type { Filter } from '../filter/tree.js';
import type { Kind } from '../kinds/kind.js';
import { withoutPaths } from '../mask/hidden-paths.js';
import { Pace } from '../pace.js';
import { everyMatchOf } from '../plan/plan.js';
import type { JsonObject } from '../value/json.js';
import { namespaceOf } from '../value/namespace.js';
import { instantOf } from '../value/time.js';
import { counted } from '../wording.js';
import type { Access } from './access.js';
import type { Context } from './context.js';
import { executorFor } from './reads.js';
import type { RunTransaction } from './transactor.js';
import type { WriteSet } from './write-set.js';
import { isVisible } from './write-target.js';

const BATCH = 256;
/** What one batch may add to its objects, all together. */
const BATCH_GROWTH = 4 * 2 ** 20;

export interface Matching {
  readonly kind: Kind;
  /** Absent for every namespace. */
  readonly namespace: string | undefined;
  readonly filter: Filter;
  readonly access: Access;
  readonly signal?: AbortSignal | undefined;
  /** About how many bytes the write may add to each object. */
  readonly growth?: number | undefined;
}

/** The failure of a bulk write, with how many objects earlier batches have changed. */
function interrupted(cause: unknown, count: number): unknown {
  if (!(cause instanceof TrommelError)) return cause;
  const message = `${textOfError(cause)} ${counted(count, 'object')} had been changed by then.`;
  return new TrommelError(cause.code, cause.reason, message, { ...cause, cause, count });
}

/** Calls `write` for each object that still matches when its batch commits. Gives how many did. */
export async function writeMany(
  context: Context,
  run: RunTransaction,
  { kind, namespace, filter, access, signal, growth = 0 }: Matching,
  write: (writeSet: WriteSet, object: JsonObject) => Promise<unknown>,
): Promise<number> {
  const now = instantOf(context.now());
  const pace = new Pace(signal);
  const passes = predicateOf(filter, now);
  const matches = (object: JsonObject): boolean =>
    isVisible({ context, kind, access, namespace: namespace ?? namespaceOf(object)! }, object) &&
    passes(withoutPaths(object, access.hidden(kind)));
  const writeBatch = async (writeSet: WriteSet, uuids: readonly string[]): Promise<number> => {
    await writeSet.watchAll(kind.kind, uuids);
    let written = 0;
    for (const uuid of uuids) {
      const object = await writeSet.get(kind.kind, uuid);
      if (!object || !(await pace.run(pausable(() => matches(object))))) continue;
      await write(writeSet, object);
      written++;
      if (pace.due) await pace.rest();
    }
    return written;
  };

  const scope =
    namespace === undefined
      ? undefined
      : { ranges: [{ namespace, descendants: false }], inherited: [] };
  const plan = everyMatchOf({ kind: kind.kind, scope, filter, now });
  const size = Math.min(BATCH, Math.ceil(BATCH_GROWTH / growth));
  let count = 0;
  try {
    for await (const objects of executorFor(context, access).iterate(plan, pace)) {
      for (let at = 0; at < objects.length; at += size) {
        const uuids = objects.slice(at, at + size).map(({ uuid }) => uuid as string);
        count += await run((writeSet) => writeBatch(writeSet, uuids));
        await pace.rest();
      }
    }
  } catch (error) {
    throw interrupted(error, count);
  }
  return count;
}
