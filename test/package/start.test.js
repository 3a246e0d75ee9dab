// What the built command loads to answer a small question. Its start-up is mostly compiling that.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { beforeAll, expect, test } from 'vitest';

const cwd = fileURLToPath(new URL('../..', import.meta.url));
const SMALL_LIST = `
  process.argv.push('list', 'examples/findings.jsonl', '-f', 'spec.level exists', '--page-size', '1');
  process.execArgv = [];
  process.on('exit', () =>
    console.log(JSON.stringify({ files: Object.keys(require.cache), builtIn: process.moduleLoadList })));
  require(process.argv[1]);`;

let code, builtIn;
beforeAll(() => {
  const args = ['-e', SMALL_LIST, './dist/cli.cjs'];
  const output = execFileSync(process.execPath, args, { cwd, encoding: 'utf8' });
  const loaded = JSON.parse(output.trimEnd().split('\n').at(-1));
  code = loaded.files.map((file) => readFileSync(file, 'utf8')).join('\n');
  builtIn = loaded.builtIn;
});

test('a small list loads no server, explorer or SBOM code', () => {
  expect(code.length).toBeGreaterThan(100_000);
  expect(code.length).toBeLessThan(700_000);
  expect(code.match(/bomFormat|spdxVersion|<!doctype/gi)).toBeNull();
  expect(builtIn.filter((name) => / (?:http|child_process)$/.test(name))).toEqual([]);
});

// One other character doubles a file in memory. esbuild escapes them in strings, but not in patterns.
test('the code of a small list is ASCII', () => {
  expect(code.match(/.{0,30}\P{ASCII}/gu)).toBeNull();
});
