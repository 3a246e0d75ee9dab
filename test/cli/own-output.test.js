import { spawnSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, jsonLines, rowsOf, scratch } from './run.js';

const file = scratch();
const ROWS = [{ uuid: 'a' }, { uuid: 'b' }];
const input = file('in.jsonl', jsonLines(ROWS));
const output = file('out.jsonl');

/** A page, so that reading the output again would still come to an end. */
function listInto(...paths) {
  const fd = openSync(output, 'w');
  const args = [CLI, 'list', ...paths, '-o', 'jsonl', '--page-size', '9'];
  const { status, stderr } = spawnSync(process.execPath, args, { stdio: ['ignore', fd, 'pipe'] });
  closeSync(fd);
  return { status, stderr: String(stderr), rows: rowsOf(output) };
}

test('a folder leaves out the file that the answer goes to', () => {
  expect(listInto(dirname(input))).toEqual({ status: 0, stderr: '', rows: ROWS });
});

test('that file is refused by name', () => {
  const stderr = expect.stringContaining('out.jsonl: It is also the output');
  expect(listInto(input, output)).toEqual({ status: 1, stderr, rows: [] });
});
