import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { lmdb } from 'trommel/lmdb';
import { sqlite } from 'trommel/sqlite';
import { afterAll } from 'vitest';

export const DISK_STORES = [
  ['sqlite', sqlite],
  ['lmdb', lmdb],
];

const root = mkdtempSync(join(tmpdir(), 'trommel-stores-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** A path that does not exist yet, alone in its folder. */
export const freshPath = () => join(mkdtempSync(join(root, 'case-')), 'the.store');
