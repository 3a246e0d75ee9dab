const LONGEST = 200;

/** Edits between two texts, where swapping two neighbours is one edit. */
function distance(a: string, b: string): number {
  let older: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const change = a[i - 1] === b[j - 1] ? 0 : 1;
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const best = Math.min(above[j]! + 1, row[j - 1]! + 1, above[j - 1]! + change);
      row[j] = swapped ? Math.min(best, older[j - 2]! + 1) : best;
    }
    [older, above] = [above, row];
  }
  return above[b.length]!;
}

/** Whether two texts differ by one edit at most. */
export function isOneSlipFrom(a: string, b: string): boolean {
  if (a.length > LONGEST || Math.abs(a.length - b.length) > 1) return a === b;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const sameFrom = (i: number, j: number): boolean => a.slice(at + i) === b.slice(at + j);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at];
  return sameFrom(1, 1) || sameFrom(1, 0) || sameFrom(0, 1) || (swapped && sameFrom(2, 2));
}

/** A name in lower case without `_` or `-`, so that `findingTags` equals `finding_tags`. */
export const folded = (name: string): string => name.replace(/[_-]/g, '').toLowerCase();

/** The candidate that `word` most likely stands for, if any is close or holds it whole. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  if (word.length > LONGEST) return undefined;
  const wanted = word.toLowerCase();
  const allowed = Math.max(1, Math.floor(wanted.length / 3));
  let best: string | undefined;
  let least = Infinity;
  for (const candidate of candidates) {
    if (candidate.length > LONGEST) continue;
    const other = candidate.toLowerCase();
    const edits = distance(wanted, other);
    const close = edits <= allowed || (wanted.length > 2 && other.includes(wanted));
    if (close && edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

/** The end of a message about an unknown name: the nearest right one, or nothing. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const match = nearest(word, candidates);
  return match === undefined ? '' : ` Did you mean "${match}"?`;
}

/** A text cut to `length` characters, with an ellipsis if it was longer. */
export const clipped = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;

/** A caller's value as a message shows it: quoted, escaped and short. */
export function shown(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(clipped(value, 80));
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value);
  return Array.isArray(value) ? 'a list' : 'an object';
}

/** A whole number with commas. `toLocaleString` would add 10 ms to the start of a command. */
export function figure(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Such as "1 row" or "2,000 rows". */
export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}
