// Checks the examples of the README and of docs/, one test a page, on the built package.
//   ```js       a whole ES module. It must succeed, and print the text of each `// → text` comment.
//               A first line such as `// name.mjs` saves it under that name, for others to import.
//   ```console  each `$ ` line runs in bash, and the lines below it are its exact output.
//               A command that shows `Listening on` is left running, on a free port. Addresses, keys
//               and the config file's path in the page stand for those that this run printed.
//   ```console timings  the same, but decimal numbers and the widths of columns may differ.
//   ```ts       is type-checked, and not run.
// Other blocks, such as ```sh, are not checked. A guide starts in a folder without examples/.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { blocksOf, brokenLinks, commandsOf } from './cli/markdown.js';
import { hasPrograms } from './support/programs.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const inDocs = fs.readdirSync(join(root, 'docs'), { recursive: true });
const pages = ['README.md', ...inDocs.map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && fs.existsSync(join(root, page)),
);

/** A project of a user who has installed Trommel and all that it can work with. */
function scratchProject(page) {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'trommel-docs-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  const isGuide = page.startsWith('docs/guide-');
  if (!isGuide) fs.cpSync(join(root, 'examples'), join(folder, 'examples'), { recursive: true });
  fs.writeFileSync(join(folder, 'package.json'), isGuide ? '{}' : '{ "type": "module" }');
  const modules = join(folder, 'node_modules');
  fs.mkdirSync(join(modules, '.bin'), { recursive: true });
  for (const name of fs.readdirSync(join(root, 'node_modules'))) {
    if (name.startsWith('.') || name === 'trommel') continue;
    fs.symlinkSync(join(root, 'node_modules', name), join(modules, name));
  }
  fs.symlinkSync(root, join(modules, 'trommel'));
  fs.symlinkSync(join(root, 'dist/cli.cjs'), join(modules, '.bin/trommel'));
  return folder;
}

function environmentOf(folder) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('TROMMEL_'));
  return {
    ...Object.fromEntries(inherited),
    PATH: [join(folder, 'node_modules/.bin'), dirname(process.execPath), process.env.PATH].join(
      delimiter,
    ),
    HOME: folder,
    XDG_CONFIG_HOME: join(folder, '.config'),
    COLUMNS: '100',
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  };
}

/**
 * Runs a bash script, and gives its status and all that it printed. Output goes to a file, which a
 * server that the script leaves running cannot hold open; such a server ends with the test.
 * With `until`, it returns as soon as the output matches that, and leaves the script running.
 */
async function bash(folder, script, until) {
  const log = join(fs.mkdtempSync(join(folder, 'node_modules/.run-')), 'output');
  const file = fs.openSync(log, 'a');
  const options = { cwd: folder, env: environmentOf(folder), stdio: ['ignore', file, file] };
  const child = spawn('bash', ['-c', script], { ...options, detached: true });
  fs.closeSync(file);
  onTestFinished(() => {
    try {
      process.kill(-child.pid, 'SIGKILL');
    } catch {
      // Nothing of its process group is left.
    }
  });
  const exit = once(child, 'exit');
  const output = () => fs.readFileSync(log, 'utf8');
  while (until && child.exitCode === null && child.signalCode === null) {
    if (until.test(output())) return { status: 0, output: output() };
    await setTimeout(50);
  }
  const [status] = await exit;
  return { status, output: output() };
}

async function runModule(folder, { code, line }, page) {
  const name = /^\/\/ ([\w-]+\.mjs)\n/.exec(code)?.[1] ?? `line-${line}.mjs`;
  fs.writeFileSync(join(folder, name), code);
  const { status, output } = await bash(folder, `node ${name}`);
  expect(status, `${page}:${line} failed:\n${output}`).toBe(0);
  // console.log breaks long values over lines, where a comment has one.
  const squeezed = (text) => text.replace(/\s+/g, ' ').trim();
  for (const [, text] of code.matchAll(/\/\/ → (.*)/g)) {
    expect.soft(squeezed(output), `${page}:${line}`).toContain(squeezed(text));
  }
}

const LISTENING = /^Listening on .*\n/m;
const VARYING = /http:\/\/127\.0\.0\.1:\d+|\btr[ks]_[0-9a-f]+|\/\S+\/config\.json/g;
const withoutTimings = (text) => text.replace(/[\d,]+\.\d+/g, '0').replace(/([ ─])\1+/g, '$1');

/** Notes what this run printed in the place of each varying value that the page shows. */
function learn(printed, shown, output) {
  const values = output.match(VARYING) ?? [];
  for (const [index, value] of (shown.match(VARYING) ?? []).entries()) {
    if (!printed.has(value) && values[index]) printed.set(value, values[index]);
  }
}

/** The text with this run's values. An unknown address is refused: it may be another program's. */
const asPrinted = (printed, text) =>
  text.replace(VARYING, (value) => {
    if (printed.has(value)) return printed.get(value);
    throw new Error(`No command has printed a value for ${value}.`);
  });

/** Each command has a shell of its own, which starts with the variables and folder of the last. */
async function runSession(folder, block, page, printed) {
  const state = `'${join(folder, 'node_modules/.shell')}'`;
  const save = `{ export -p; printf 'cd %q\\n' "$PWD"; } > ${state}`;
  for (const { command, expected, line } of commandsOf(block)) {
    const serves = LISTENING.test(`${expected}\n`) && command.includes('trommel serve');
    const typed = asPrinted(printed, command) + (serves ? ' --port 0' : '');
    const script = `set -a; [ ! -f ${state} ] || . ${state}\n${typed}\n__status=$?; ${save}; exit $__status`;
    const { status, output } = await bash(folder, script, serves ? LISTENING : undefined);
    const where = `${page}:${line}: ${command}`;
    learn(printed, expected, output);
    const [shown, actual] = [
      expected.replace(VARYING, (value) => printed.get(value) ?? value),
      output.replace(/[ \t\r]+$/gm, '').trimEnd(),
    ].map((text) => (block.info === 'timings' ? withoutTimings(text) : text));
    expect.soft(actual, where).toBe(shown);
    // A page that shows a failure shows its message.
    if (expected !== '') continue;
    expect.soft(status, `${where}\n${output}`).toBe(0);
  }
}

async function checkTypes(folder, blocks, page) {
  const { compilerOptions } = JSON.parse(fs.readFileSync(join(root, 'tsconfig.json'), 'utf8'));
  const paths = Object.entries(compilerOptions.paths).map(([name, [path]]) => [
    name,
    [join(root, path)],
  ]);
  const files = blocks.map(({ code, line }) => {
    fs.writeFileSync(join(folder, `line-${line}.ts`), `${code}\nexport {};\n`);
    return `line-${line}.ts`;
  });
  const config = {
    compilerOptions: { ...compilerOptions, paths: Object.fromEntries(paths) },
    files,
  };
  fs.writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(config));
  const { status, output } = await bash(folder, 'node node_modules/typescript/bin/tsc');
  expect(status, `${page} has type errors:\n${output}`).toBe(0);
}

describe('the examples of', () => {
  test.for(pages)('%s', { timeout: 300_000 }, async (page, { skip }) => {
    const blocks = blocksOf(fs.readFileSync(join(root, page), 'utf8'));
    const used = (name) =>
      blocks.some(({ language, code }) => language === 'console' && code.includes(`${name} `));
    if (!hasPrograms(`the examples of ${page}`, ['curl', 'jq'].filter(used))) skip();
    const folder = scratchProject(page);
    const printed = new Map();
    for (const block of blocks) {
      if (block.language === 'js') await runModule(folder, block, page);
      if (block.language === 'console') await runSession(folder, block, page, printed);
    }
    const typed = blocks.filter(({ language }) => language === 'ts');
    if (typed.length > 0) await checkTypes(folder, typed, page);
  });
});

test('every link leads to a file and a heading that exist', () => {
  expect(pages.flatMap((page) => brokenLinks(root, page))).toEqual([]);
});
