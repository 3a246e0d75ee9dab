import type { Instant } from './time.js';

/** A time in RFC 3339, in UTC, with no trailing zeros in the fraction. */
export function timeText({ ms, ns }: Instant): string {
  const digits = `${new Date(ms).toISOString().slice(0, -1)}${String(ns).padStart(6, '0')}`;
  return `${digits.replace(/\.?0+$/, '')}Z`;
}
