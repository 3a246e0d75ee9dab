import { counted, figure } from '../../wording.js';

const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];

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

/** Rounding must not make a rare path look absent, or a nearly constant one look certain. */
export function percentage(part: number, whole: number): string {
  const rounded = Math.round((100 * part) / whole);
  if (rounded === 0 && part > 0) return '<1%';
  return rounded === 100 && part < whole ? '>99%' : `${rounded}%`;
}
