import { spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect } from 'vitest';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const CLI = here('../../dist/cli.cjs');
export const example = (name) => here(`../../examples/${name}`);
export const SAMPLE = ['findings', 'projects', 'scan-results'].map((name) =>
  example(`${name}.jsonl`),
);

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
export const parseLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
export const rowsOf = (path) => parseLines(readFileSync(path, 'utf8'));

/** A folder that lasts as long as the test file. Gives a function that names, and may write, a file in it. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'trommel-cli-'));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return (name, content) => {
    if (content !== undefined) writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
}

export function start(args, env = {}) {
  return spawn(process.execPath, [CLI, ...args], { env: { ...process.env, COLUMNS: '', ...env } });
}

export function finished(child) {
  const result = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name]?.setEncoding('utf8').on('data', (text) => (result[name] += text));
  }
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (status) => resolve({ ...result, status }));
  });
}

export function trommel(args, { input, env } = {}) {
  const child = start(args, env);
  child.stdin.on('error', () => {}).end(input);
  return finished(child);
}

/** What a command that must succeed prints. */
export async function output(args, options) {
  const { status, stdout, stderr } = await trommel(args, options);
  expect(status, stderr).toBe(0);
  return stdout;
}

export const answer = async (args, options) => JSON.parse(await output(args, options));
