/** Options for `fc.assert`. RUNS=n makes every property that uses them try n times as many inputs. */
export const runs = (count) => ({ numRuns: Math.ceil(count * Number(process.env.RUNS ?? 1)) });
