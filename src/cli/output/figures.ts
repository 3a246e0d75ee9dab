const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];

/** A whole number with commas. `toLocaleString` would add 10 ms to the start of a command. */
export function figure(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Such as "1 row" or "2,000 rows". */
export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** A bar that fills `share` of `width` columns. Any share above zero shows. */
export function bar(share: number, width: number): string {
  const eighths = Math.max(share > 0 ? 1 : 0, Math.round(Math.min(share, 1) * width * 8));
  return '█'.repeat(eighths >> 3) + EIGHTHS[eighths & 7]!;
}

/** Such as "350 rows (336 Finding, 14 Project)". */
export function rowsByKind(counts: Readonly<Record<string, number>>): string {
  const entries = Object.entries(counts);
  const total = entries.reduce((sum, [, count]) => sum + count, 0);
  const kinds = entries.map(([kind, count]) => `${figure(count)} ${kind}`).join(', ');
  return counted(total, 'row') + (kinds && ` (${kinds})`);
}
