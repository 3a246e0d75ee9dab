import { Code, TrommelError } from '../../errors.js';
import { parseFilter } from '../../filter/parse.js';
import { printFilter } from '../../filter/print.js';
import { conditionsOf, type Filter } from '../../filter/tree.js';
import { findings } from '../../testing/findings.js';
import type { JsonObject } from '../../value/json.js';
import { instantOf } from '../../value/time.js';
import { counted } from '../../wording.js';
import { usage } from '../failure.js';
import type { FileFlags } from '../file-flags.js';
import { withFiles } from '../input.js';
import { parseStoreUrl } from '../open-store.js';
import { outputTypeOf, printObject, type PrintOptions } from '../output/print.js';
import { startProgress } from '../output/progress.js';
import { note } from '../output/streams.js';
import { printReport, rounded, type FilterReport, type Result } from './report.js';
import { eachSubject, type Counter, type RowsByUuid, type Subject } from './subjects.js';
import { timed, type Spread } from './timing.js';

export interface BenchFlags extends FileFlags, PrintOptions {
  readonly filter: readonly string[];
  readonly generate?: number;
  readonly runs: number;
  readonly mongodb?: string;
}

/** Runs of each condition alone: enough to tell which is the costliest. */
const CONDITION_RUNS = 5;

const spreadOf = ({ median, p95 }: Spread): Spread => ({
  median: rounded(median),
  p95: rounded(p95),
});

/** The rows as a store would keep them, so that every subject counts the same ones. */
async function readRows(paths: string[], flags: BenchFlags): Promise<RowsByUuid> {
  const rows = new Map<string, JsonObject>();
  let read = 0;
  const add = (row: JsonObject): void => {
    const number = (++read).toString(16).padStart(24, '0');
    if (typeof row.uuid === 'string' && row.uuid !== '') rows.set(row.uuid, row);
    else rows.set(number, { ...row, uuid: number });
  };
  if (flags.generate !== undefined) for (const row of findings(flags.generate)) add(row);
  else {
    await withFiles(paths, flags, {}, async (files) => {
      for await (const batch of files.batches({})) batch.forEach(add);
    });
  }
  if (rows.size < read) note(`Left out ${counted(read - rows.size, 'row')} with a repeated uuid.`);
  return rows;
}

async function costliestOf(counter: Counter, filter: Filter): Promise<Result['costliest']> {
  let costliest: Result['costliest'] = null;
  for (const condition of conditionsOf(filter)) {
    const { median } = await timed(CONDITION_RUNS, () => counter.count(condition));
    if (costliest && costliest.median_ms >= median) continue;
    costliest = { condition: printFilter(condition), median_ms: rounded(median) };
  }
  return costliest;
}

async function measure(subject: Subject, text: string, runs: number, now: Date): Promise<Result> {
  const filter = parseFilter(text);
  const counter = await subject.start(instantOf(now));
  try {
    const whole = await timed(runs, () => counter.count(filter));
    return {
      on: subject.name,
      matched: whole.result,
      columns_ms: subject.buildsColumns ? rounded(whole.warmUp) : null,
      evaluate_ms: spreadOf(whole),
      costliest: await costliestOf(counter, filter),
    };
  } finally {
    await counter.close?.();
  }
}

function checkCall(paths: string[], { generate, runs, mongodb }: BenchFlags): void {
  if (runs < 1) throw usage('--runs must be 1 or more.');
  if ((generate === undefined) === (paths.length === 0)) {
    throw usage('Give either files, before the filters, or --generate N.');
  }
  if (mongodb !== undefined && parseStoreUrl(mongodb).type !== 'mongodb') {
    throw usage('--mongodb takes a mongodb:// URL.');
  }
}

function checkAgreement({ filter, results }: FilterReport): void {
  if (results.every(({ matched }) => matched === results[0]!.matched)) return;
  const counts = results.map(({ on, matched }) => `${on} ${matched}`).join(', ');
  const message = `The counts for ${filter} differ (${counts}). This is a bug in Trommel.`;
  throw new TrommelError(Code.INTERNAL, 'INTERNAL', message);
}

export async function run(paths: string[], flags: BenchFlags): Promise<void> {
  checkCall(paths, flags);
  const { runs, now = new Date() } = flags;
  const filters: FilterReport[] = [];
  for (const filter of flags.filter) {
    const parse = await timed(runs, () => parseFilter(filter));
    filters.push({ filter, parse_ms: spreadOf(parse), results: [] });
  }
  const rows = await readRows(paths, flags);
  const progress = startProgress();
  await eachSubject(rows, flags.mongodb, async (subject) => {
    for (const [index, { filter, results }] of filters.entries()) {
      progress(`${subject.name}, filter ${index + 1} of ${filters.length}`);
      results.push(await measure(subject, filter, runs, now));
    }
  });
  const report = { rows: rows.size, runs, filters };
  await (outputTypeOf(flags) === 'table' ? printReport(report) : printObject(report, flags));
  filters.forEach(checkAgreement);
}
