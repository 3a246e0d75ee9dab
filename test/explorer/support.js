import { once } from 'node:events';
import { start } from '../cli/run.js';

/** Starts `explore` or `serve`, and waits until it prints its address. */
export async function started(args, env) {
  const child = start(args, env);
  const closed = once(child, 'close');
  const printed = { stdout: '', stderr: '' };
  child.stderr.on('data', (chunk) => (printed.stderr += chunk));
  const url = await new Promise((resolve, reject) => {
    child.stdout.on('data', (chunk) => {
      const [, address] = /(http:\S+)\n/.exec((printed.stdout += chunk)) ?? [];
      if (address) resolve(address);
    });
    closed.then(() => reject(new Error(printed.stderr)));
  });
  const status = closed.then(([code]) => code);
  return { url, child, printed, status, stop: () => (child.kill('SIGTERM'), status) };
}

export const explore = (...args) => started(['explore', '--no-open', ...args]);

/** Text that would do harm if a page took it for markup, or a shell or a spreadsheet for code. */
export const AWKWARD = [
  '<img src=x onerror="window.hacked=1">',
  '</title></text></svg><script>window.hacked=1</script>',
  `it's "$(false)" \\ \`false\``,
  '=1+1',
  'two\r\nlines',
];

/** Rows that a store would change or refuse: no kind, a repeated or numeric uuid, no namespace. */
export const ODD_ROWS = Array.from({ length: 20 }, (_, i) => ({
  uuid: i === 7 ? 7 : `u${9 - (i % 10)}`,
  '<b>name</b>': AWKWARD[i % AWKWARD.length],
  size: i % 3,
  version: `1.${i}.0`,
  items: [{ tag: `t${i % 2}` }],
}));
