// Warnings over files, from searches made during the passes that compute the answer.
import type { Selection } from '../executors/stream/pass.js';
import type { RowSource } from '../executors/stream/source.js';
import { watcherOf, type Search, type Watch } from '../executors/stream/watch.js';
import { printFilter } from '../filter/print.js';
import { EVERYTHING } from '../filter/tree.js';
import type { Pace } from '../pace.js';
import type { Plan } from '../plan/plan.js';
import { inScope } from '../plan/scope.js';
import type { JsonObject } from '../value/json.js';
import type { Path } from '../value/path.js';
import type { Hint } from './explanation.js';
import { pathsOfRows } from './survey.js';
import { searchesOf, warningsOf } from './warnings.js';

export interface WatchedSource {
  readonly source: RowSource;
  /** The warnings that the passes so far give reason for. */
  warnings(pace: Pace): Promise<Hint[]>;
}

const SAMPLE_ROWS = 500;

const keyOf = (kind: string, { scope, filter }: Search): string =>
  JSON.stringify([kind, scope, printFilter(filter)]);

/** The paths of the first rows, among which to find the one that was meant. */
async function firstPaths(source: RowSource, plan: Plan, pace: Pace): Promise<Path[]> {
  const { kind, scope, now } = plan;
  const whole = { kind, scope, now, filter: EVERYTHING, joins: [], shown: undefined };
  for await (const { rows } of source.batches(whole, pace)) {
    const sample = rows.filter((row) => inScope(scope, row)).slice(0, SAMPLE_ROWS);
    if (sample.length > 0) return pathsOfRows(sample);
  }
  return [];
}

/**
 * A source that can `gather` fills in a selection's watch itself, since it leaves rows out. Any other
 * must give every row. `rereads` allows a second look at the first rows, to suggest a path.
 */
export function watched(source: RowSource, root: Plan, rereads: boolean): WatchedSource {
  const searches = new Map(
    searchesOf(root).map(({ plan: { kind, scope }, filter }) => [
      keyOf(kind, { scope, filter }),
      { kind, scope, filter },
    ]),
  );
  const passes: Watch[] = [];
  const found = new Map<Search, JsonObject>();
  const settle = (): void => {
    for (const watch of passes.splice(0)) {
      for (const [index, row] of watch.found) found.set(watch.searches[index]!, row);
    }
  };
  const watching = <T extends Selection>(selection: T): T & { watch: Watch } => {
    settle();
    const open = [...searches.values()].filter(
      (search) => search.kind === selection.kind && !found.has(search),
    );
    const watch = { searches: open, found: new Map() };
    passes.push(watch);
    return { ...selection, watch };
  };
  return {
    source: {
      byUuid: source.byUuid,
      readsAll: source.readsAll,
      gather: source.gather && ((pass, pace) => source.gather!(watching(pass), pace)),
      async *batches(given, pace) {
        const selection = watching(given);
        const see = source.gather ? undefined : watcherOf(selection.watch, selection.now);
        for await (const batch of source.batches(selection, pace)) {
          if (see) batch.rows.forEach(see);
          yield batch;
        }
      },
    },
    warnings(pace) {
      settle();
      return warningsOf(root, (plan) => {
        let paths: Promise<Path[]> | undefined;
        return {
          find: async (filter) =>
            found.get(searches.get(keyOf(plan.kind, { scope: plan.scope, filter }))!),
          paths: async () => (rereads ? (paths ??= firstPaths(source, plan, pace)) : []),
          partial: true,
        };
      });
    },
  };
}
