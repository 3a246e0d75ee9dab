import { bar } from './figures.js';
import { note, showStatus } from './streams.js';

const BAR_WIDTH = 24;
/** Quick work shows nothing. A terminal's line is redrawn; a log gets a new line now and then. */
const ON_TERMINAL = { firstMs: 400, everyMs: 100 };
const IN_LOG = { firstMs: 10_000, everyMs: 10_000 };

/** Reports long work on standard error. `share` is the part done, from 0 to 1, where it is known. */
export type Progress = (text: string, share?: number) => void;

export function startProgress(): Progress {
  const { isTTY } = process.stderr;
  const { firstMs, everyMs } = isTTY ? ON_TERMINAL : IN_LOG;
  let due = performance.now() + firstMs;
  return (text, share) => {
    if (performance.now() < due) return;
    due = performance.now() + everyMs;
    const line = share === undefined ? text : `${Math.floor(share * 100)}%  ${text}`;
    if (!isTTY) return note(line);
    const drawn = share === undefined ? '' : `${bar(share, BAR_WIDTH).padEnd(BAR_WIDTH, '·')} `;
    // A line that wrapped could not be erased.
    showStatus((drawn + line).slice(0, (process.stderr.columns || 80) - 1));
  };
}
