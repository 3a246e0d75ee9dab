import { streamExecutor } from '../executors/stream/executor.js';
import { executorRows, placementUnless } from '../executors/stream/source.js';
import { pathsOf } from '../filter/tree.js';
import { withoutPaths } from '../mask/hidden-paths.js';
import type { Answer, Executor } from '../plan/executor.js';
import { inputsOf, pathsIn } from '../plan/inputs.js';
import { groupingOf, type Plan } from '../plan/plan.js';
import type { JsonObject } from '../value/json.js';
import { overlaps, type Path } from '../value/path.js';
import type { Access } from './access.js';
import type { Context } from './context.js';

/**
 * An executor for which a caller's hidden paths are absent. Most plans read none of them, and only
 * their pages need stripping. One that does is answered as a stream of stripped objects.
 */
export function withFieldRules(
  inner: Executor,
  access: Access,
  { kinds, limits }: Context,
): Executor {
  const hiddenIn = (kind: string): Path[] => access.hidden(kinds.get(kind));

  const touches = (kind: string, paths: readonly Path[]): boolean =>
    hiddenIn(kind).some((hidden) => paths.some((path) => overlaps(path, hidden)));

  const hidesAny = (plan: Plan): boolean =>
    hiddenIn(plan.kind).length > 0 || plan.references.some((each) => hidesAny(each.plan));

  function readsHidden(plan: Plan, joinedAt: readonly Path[] = []): boolean {
    const { kind, filter, page, references } = plan;
    const own = inputsOf({ filter, page, grouping: groupingOf(plan) }).flatMap(pathsOf);
    return (
      touches(kind, [...own, ...joinedAt, ...references.map(({ from }) => from)]) ||
      references.some((each) => readsHidden(each.plan, [each.to]))
    );
  }

  function stripped(kind: string, objects: readonly JsonObject[]): JsonObject[] {
    const hidden = hiddenIn(kind);
    return objects.map((object) => withoutPaths(object, hidden));
  }

  const strippedPage = ({ kind }: Plan, { page, ...rest }: Answer): Answer =>
    page ? { ...rest, page: { objects: stripped(kind, page.objects), next: page.next } } : rest;

  const stream = streamExecutor(
    executorRows(inner, (kind, filter) => !touches(kind, pathsIn(filter)), stripped),
    limits,
  );
  const reason = 'It reads a path that is hidden from the caller, or one that leads to it.';

  return {
    async open(plan, given) {
      if (!hidesAny(plan)) return inner.open(plan, given);
      // Nothing can be stripped from text.
      const run = { ...given, asText: false };
      if (readsHidden(plan)) return stream.open(plan, run);
      const reader = await inner.open(plan, run);
      return {
        select: async (each) => strippedPage(each, await reader.select(each)),
        selectEach: async (each, parents) =>
          (await reader.selectEach(each, parents)).map((answer) => strippedPage(each.plan, answer)),
        close: () => reader.close(),
      };
    },
    async *iterate(plan, pace) {
      if (readsHidden(plan)) return yield* stream.iterate(plan, pace);
      for await (const objects of inner.iterate(plan, pace)) yield stripped(plan.kind, objects);
    },
    placement: placementUnless(inner, readsHidden, reason),
  };
}
