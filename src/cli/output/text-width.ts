import { createRequire } from 'node:module';

/** Matches text in which every character is one column wide. */
const SIMPLE = /^[ -~…]*$/;

// Unicode's tables take longer to load than a small query to run, and most tables never need them.
let stringWidth: ((text: string) => number) | undefined;
let segmenter: Intl.Segmenter | undefined;

/** The columns of a terminal that a text fills. */
export function widthOf(text: string): number {
  if (SIMPLE.test(text)) return text.length;
  stringWidth ??= createRequire(import.meta.url)('string-width').default;
  return stringWidth!(text);
}

/** The start of a text, in `width` columns at most. */
export function cut(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  if (SIMPLE.test(text)) return `${text.slice(0, width - 1)}…`;
  let kept = '';
  let used = 1;
  for (const { segment } of (segmenter ??= new Intl.Segmenter()).segment(text)) {
    if ((used += widthOf(segment)) > width) break;
    kept += segment;
  }
  return `${kept}…`;
}
