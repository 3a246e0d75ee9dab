import { printPath, type Path } from '../value/path.js';
import { compareText } from '../value/text.js';
import { nearest } from '../wording.js';
import type { Hint } from './explanation.js';

/** Prefers a misspelt sibling, then the same last key under another parent, then any close path. */
function nearestPath(path: Path, known: readonly Path[]): string | undefined {
  const wanted = printPath(path);
  const texts = new Map(known.map((other) => [printPath(other), other.at(-1)!]));
  texts.delete(wanted);
  const all = [...texts.keys()].sort((a, b) => a.length - b.length || compareText(a, b));
  const key = nearest(path.at(-1)!, new Set(all.map((text) => texts.get(text)!)));
  const alike = all.filter((text) => texts.get(text) === key);
  const parent = `${printPath(path.slice(0, -1))}.`;
  const siblings = all
    .filter((text) => text.startsWith(parent))
    .map((text) => text.slice(parent.length));
  const sibling = key === path.at(-1) ? undefined : nearest(wanted.slice(parent.length), siblings);
  if (sibling !== undefined) return parent + sibling;
  // A key after a list is no index, and a scalar has no keys.
  const indexless = printPath(path.filter((part) => !/^\d+$/.test(part)));
  if (texts.has(indexless)) return indexless;
  // A parent in common would make any two keys look close.
  const elsewhere = all.filter((text) => !text.startsWith(parent));
  return nearest(wanted, alike) ?? alike[0] ?? nearest(wanted, elsewhere);
}

/** The hint for a path that no row has, or if `partial`, none of those that were read. */
export function pathHint(path: Path, known: readonly Path[], partial = false): Hint {
  const text = printPath(path);
  const message = partial
    ? `${text} is in no row that was read.`
    : `No object in scope has a value at ${text}.`;
  const suggestion = nearestPath(path, known);
  if (suggestion === undefined) return { reason: 'UNKNOWN_PATH', message, path: text };
  return {
    reason: 'UNKNOWN_PATH',
    message: `${message} The nearest path is ${suggestion}.`,
    path: text,
    suggestion,
  };
}
