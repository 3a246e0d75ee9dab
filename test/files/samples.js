import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { openFiles } from 'trommel/files';
import { onTestFinished } from 'vitest';

export const lines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
export const pretty = (value) => `${JSON.stringify(value, null, 2)}\n`;
export const page = (objects, more) => ({ ...more, list: { objects, response: {} } });

/** Content as a pipe whose chunks have the given sizes in turn, all in one buffer that is reused. */
export function piped(content, name = 'data', sizes = [Infinity]) {
  async function* chunks() {
    const bytes = Buffer.from(content);
    const buffer = Buffer.alloc(bytes.length);
    for (let at = 0, turn = 0; at < bytes.length; turn++) {
      const end = Math.min(bytes.length, at + sizes[turn % sizes.length]);
      const length = bytes.copy(buffer, 0, at, end);
      at = end;
      yield buffer.subarray(0, length);
    }
  }
  return { name, bytes: chunks() };
}

/** A folder with these files, for the running test. */
export function folderWith(files) {
  const folder = mkdtempSync(join(tmpdir(), 'trommel-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

/** The matches in some files, with the warnings and the number of skipped rows. */
export async function listed(inputs, { parameters, ...options } = {}) {
  const warnings = [];
  const onWarning = (message) => warnings.push(message);
  const files = await openFiles(inputs, { ...options, onWarning });
  try {
    return { rows: await collect(files.iterate(parameters)), warnings, skipped: files.skipped };
  } finally {
    await files.close();
  }
}

/** The same for some content. */
export const read = (content, { name, sizes, ...options } = {}) =>
  listed(piped(content, name, sizes), options);
