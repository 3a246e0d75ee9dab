import type { Instant } from './time.js';

const SECOND = 1_000_000_000n;
const MS = 1_000_000n;
const UNITS: Readonly<Record<string, bigint>> = {
  ns: 1n,
  us: 1000n,
  ms: MS,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
  d: 86_400n * SECOND,
  w: 604_800n * SECOND,
};
const PAIR = /(\d{0,24})(?:\.(\d{1,24}))?(ns|us|ms|s|m|h|d|w)/y;

/** The nanoseconds in a duration such as `-1h30m`, or nothing if the text is not one. */
export function parseDuration(text: string): bigint | undefined {
  let at = /^[+-]/.test(text) ? 1 : 0;
  let total = 0n;
  do {
    PAIR.lastIndex = at;
    const [pair, whole = '', fraction = '', unit = ''] = PAIR.exec(text) ?? [];
    if (pair === undefined || whole + fraction === '') return undefined;
    total += (BigInt(whole + fraction) * UNITS[unit]!) / 10n ** BigInt(fraction.length);
    at += pair.length;
  } while (at < text.length);
  return text.startsWith('-') ? -total : total;
}

export function addDuration(instant: Instant, nanoseconds: bigint): Instant {
  const total = BigInt(instant.ms) * MS + BigInt(instant.ns) + nanoseconds;
  const ns = ((total % MS) + MS) % MS;
  return { ms: Number((total - ns) / MS), ns: Number(ns) };
}
