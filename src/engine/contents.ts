import { EVERYTHING } from '../filter/tree.js';
import { Pace } from '../pace.js';
import { everyMatchOf } from '../plan/plan.js';
import { inScope, type Scope } from '../plan/scope.js';
import { instantOf } from '../value/time.js';
import type { NamespaceRange } from '../value/namespace.js';
import type { Context } from './context.js';
import type { WriteSet } from './write-set.js';

/**
 * The uuids of a kind's objects in a range of namespaces, with the write set's own writes applied. The
 * commit does not depend on them: read a record that guards them first.
 */
export async function* uuidsIn(
  context: Context,
  writeSet: WriteSet,
  kind: string,
  range: NamespaceRange,
): AsyncGenerator<string[]> {
  const { database } = context;
  const scope: Scope = { ranges: [range], inherited: [] };
  const now = instantOf(context.now());
  const plan = everyMatchOf({ kind, scope, now, filter: EVERYTHING });
  const written = writeSet.written(kind);
  for await (const objects of database.executor.iterate(plan, new Pace())) {
    const uuids = objects.map(({ uuid }) => uuid as string).filter((uuid) => !written.has(uuid));
    if (uuids.length > 0) yield uuids;
  }
  const added = [...written].filter(([, object]) => object && inScope(scope, object));
  if (added.length > 0) yield added.map(([uuid]) => uuid);
}

/** The first of `uuidsIn`. */
export async function firstIn(...where: Parameters<typeof uuidsIn>): Promise<string | undefined> {
  for await (const [uuid] of uuidsIn(...where)) return uuid;
  return undefined;
}
