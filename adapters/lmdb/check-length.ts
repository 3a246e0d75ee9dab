// Reading a mapped page that the file lacks would end the process with a signal, so a file that may be
// cut short is checked with plain reads. The offsets are those of LMDB's data version 2 with 64-bit,
// little-endian words.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { cutShort } from '../../src/storage/store-errors.js';
import type { LmdbDatabase } from './table-access.js';

const META = { magic: 24, version: 28, freeRoot: 88, mainRoot: 136, transaction: 152 };
const MAGIC = 0xbeefc0de;
const PAGE = { flags: 18, pointerBytes: 20, header: 24 };
const NODE = { flags: 4, keyBytes: 6, header: 8 };
const BRANCH = 1;
const OVERFLOWS = 1;
const NO_PAGE = -1;

type Stats = Record<
  'pageSize' | 'lastPageNumber' | 'treeBranchPageCount' | 'treeLeafPageCount' | 'overflowPages',
  number
>;

const wordAt = (page: Buffer, at: number): number => Number(page.readBigInt64LE(at));

/** Whether the latest state uses a page past the file's end. */
function usesMissingPage(descriptor: number, pageSize: number): boolean {
  const read = (number: number, page = Buffer.alloc(pageSize)): Buffer => {
    readSync(descriptor, page, 0, pageSize, number * pageSize);
    return page;
  };
  const [first, second] = [read(0), read(1)];
  if (first.readUInt32LE(META.magic) !== MAGIC || first.readUInt16LE(META.version) !== 2) {
    return false;
  }
  const meta = wordAt(first, META.transaction) > wordAt(second, META.transaction) ? first : second;
  // Measured after the meta page is read, since a commit writes that last.
  const pages = Math.floor(fstatSync(descriptor).size / pageSize);
  const waiting = [META.freeRoot, META.mainRoot]
    .map((at) => wordAt(meta, at))
    .filter((root) => root !== NO_PAGE);
  const page = Buffer.alloc(pageSize);
  for (let visited = 0; waiting.length > 0; visited++) {
    const number = waiting.pop()!;
    if (number >= pages || visited >= pages) return true;
    const isBranch = read(number, page).readUInt16LE(PAGE.flags) & BRANCH;
    for (let at = 0; at < page.readUInt16LE(PAGE.pointerBytes); at += 2) {
      const node = PAGE.header + page.readUInt16LE(PAGE.header + at);
      if (isBranch) waiting.push(page.readUIntLE(node, 6));
      else if (page.readUInt16LE(node + NODE.flags) & OVERFLOWS) {
        const start = wordAt(page, node + NODE.header + page.readUInt16LE(node + NODE.keyBytes));
        if (start + (PAGE.header + page.readUInt32LE(node)) / pageSize > pages) return true;
      }
    }
  }
  return false;
}

export function checkLength(database: LmdbDatabase, file: string): void {
  // While it is held, no writer reuses a page of this state or of a later one.
  const transaction = database.useReadTransaction();
  let descriptor: number | undefined;
  try {
    const stats = database.getStats() as Stats;
    descriptor = openSync(file, 'r');
    const pages = fstatSync(descriptor).size / stats.pageSize;
    if (pages >= stats.lastPageNumber + 1) return;
    // A sound file may end before its last page, if one transaction took that page and freed it.
    const used = stats.treeBranchPageCount + stats.treeLeafPageCount + stats.overflowPages + 2;
    if (pages < used || usesMissingPage(descriptor, stats.pageSize)) throw cutShort(file);
  } finally {
    transaction.done();
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
