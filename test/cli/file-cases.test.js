// Small files and commands with model-labelled answers. Each stands for a kind of fault.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { folderWith } from '../files/samples.js';
import { CLI, finished, parseLines } from './run.js';

const CASES = parseLines(readFileSync(new URL('file-cases.jsonl', import.meta.url), 'utf8'));

test.each(CASES)('$name', async ({ files, args, rows, warns }) => {
  const child = spawn(process.execPath, [CLI, ...args, '-o', 'jsonl'], { cwd: folderWith(files) });
  const { status, stdout, stderr } = await finished(child);
  expect(status, stderr).toBe(0);
  if (rows) expect(parseLines(stdout)).toEqual(rows);
  if (warns) expect(stderr).toMatch(new RegExp(warns));
});
