/** Milliseconds. */
export interface Spread {
  readonly median: number;
  readonly p95: number;
}

export interface Timed<T> extends Spread {
  readonly result: T;
  /** How much longer than the median the first runs took, in all. */
  readonly warmUp: number;
}

/** The first run builds columns, and the next two build the indexes that are made on repeated use. */
const WARM_UP_RUNS = 3;

/** The percentile of sorted times at `share`, from 0 to 1. */
const percentile = (sorted: readonly number[], share: number): number =>
  sorted[Math.ceil(sorted.length * share) - 1]!;

export async function timed<T>(runs: number, work: () => T | Promise<T>): Promise<Timed<T>> {
  const times: number[] = [];
  let result!: T;
  while (times.length < WARM_UP_RUNS + runs) {
    const start = performance.now();
    result = await work();
    times.push(performance.now() - start);
  }
  const first = times.splice(0, WARM_UP_RUNS);
  times.sort((a, b) => a - b);
  const median = percentile(times, 0.5);
  const warmUp = first.reduce((sum, time) => sum + Math.max(0, time - median), 0);
  return { result, median, p95: percentile(times, 0.95), warmUp };
}
