import type { Json } from '../../value/json.js';
import { counted } from '../../wording.js';
import { printable, write } from '../output/streams.js';
import { printTable } from '../output/table.js';
import type { Spread } from './timing.js';

/** One filter on the row predicate, or on one store. */
export interface Result {
  readonly on: string;
  readonly matched: number;
  /** `null` where no columns are built. */
  readonly columns_ms: number | null;
  readonly evaluate_ms: Spread;
  /** `null` for the blank filter. */
  readonly costliest: { readonly condition: string; readonly median_ms: number } | null;
}

export interface FilterReport {
  readonly filter: string;
  readonly parse_ms: Spread;
  readonly results: Result[];
}

export interface Report {
  readonly rows: number;
  readonly runs: number;
  readonly filters: readonly FilterReport[];
}

/** A time to the microsecond. */
export const rounded = (ms: number): number => Number(ms.toFixed(3));

function cellsOf({ on, matched, columns_ms, evaluate_ms, costliest }: Result): Map<string, Json> {
  return new Map<string, Json>([
    ['on', on],
    ['matched', matched],
    ['columns', columns_ms?.toFixed(1) ?? null],
    ['median', evaluate_ms.median.toFixed(3)],
    ['p95', evaluate_ms.p95.toFixed(3)],
    ['costliest', costliest?.median_ms.toFixed(3) ?? null],
    ['condition', costliest?.condition ?? null],
  ]);
}

export async function printReport({ rows, runs, filters }: Report): Promise<void> {
  await write(
    `${counted(rows, 'row')}, ${counted(runs, 'run')} each. Times are in milliseconds.\n`,
  );
  for (const { filter, parse_ms: parse, results } of filters) {
    await write(
      `\n${printable(filter)}\nparse: median ${parse.median.toFixed(3)}, p95 ${parse.p95.toFixed(3)}\n\n`,
    );
    await printTable(results.map(cellsOf), { figures: ['columns', 'median', 'p95', 'costliest'] });
  }
}
