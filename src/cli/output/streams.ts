// Answers go to standard output; notes and progress go to standard error.
import { fstatSync } from 'node:fs';
import { printable } from './cell-text.js';

export { printable };

const ERASE_LINE = '\r\x1b[K';

let statusShown = false;
/** Whether the answer has begun to flow into another program, whose own output a status would garble. */
let piping: boolean | undefined;

/** Shows a line on the terminal until the next one, or any other output, replaces it. */
export function showStatus(line: string): void {
  if (piping && line) return;
  if (statusShown || line) process.stderr.write(ERASE_LINE + line);
  statusShown = line !== '';
}

/** Resolves once the reader has taken the text, so a slow reader slows the work that feeds it. */
export function write(text: string): Promise<void> {
  piping ??= fstatSync(process.stdout.fd).isFIFO();
  if (piping || process.stdout.isTTY) showStatus('');
  return new Promise((resolve, reject) => {
    process.stdout.write(text, (error) => (error ? reject(error) : resolve()));
  });
}

/** Tells the user something that is not the answer. Line breaks and tabs stay, to place a caret. */
export function note(message: string): void {
  showStatus('');
  process.stderr.write(`${message.replace(/[^\n\t]+/g, printable)}\n`);
}

/** Whether `write` failed because the reader, such as `head`, closed the pipe. */
export function isClosedPipe(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === 'EPIPE';
}

/** The columns that a table may fill: those of `COLUMNS` or the terminal, and any number in a pipe. */
export function outputWidth(): number {
  const asked = Number(process.env.COLUMNS);
  if (Number.isInteger(asked) && asked > 0) return asked;
  return process.stdout.isTTY ? process.stdout.columns || 80 : Infinity;
}
