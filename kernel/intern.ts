// Numbers the distinct texts that rows have at a path, so that each is decoded once.
import { Buffer, copyBytes, sameBytes } from './buffer';
import { Node, recordBytes } from './trie';
import { Byte, byteAt, pastSpace, records } from './walk';

const FIRST_SLOTS: u32 = 256;
/** A table of up to this many texts stays in the cache by itself. */
const CACHED_IDS: u32 = 4096;
/** A known text is its id, its length, its depth and its bytes. */
const HEADER: usize = 12;
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;
/** `{"":0}`, which stands for every map that is not empty where their content does not matter. */
const SOME_MAP = memory.data<u8>([0x7b, 0x22, 0x22, 0x3a, 0x30, 0x7d]);

/** For each text that the last `internRows` met first: its value if it is a safe integer, else NaN. */
export const freshNumbers = new Buffer();
/** For each: how many keys of the path lead to it. 0 stands for a row that the walk was unsure of. */
export const freshDepths = new Buffer();
/** The texts of the rest, each followed by a comma. */
export const freshTexts = new Buffer();

/** The texts met at one path. Id 0 is "none". */
@unmanaged
export class Table {
  /** Open addressing, at most half full: a hash, and where its text is in `known` plus one. */
  slots: Buffer = new Buffer();
  known: Buffer = new Buffer();
  mask: u32 = 0;
  ids: u32 = 1;

  /** `seed` is odd and random, so that nobody can prepare texts that collide. */
  constructor(
    public node: Node,
    public keepsMaps: bool,
    public seed: u64,
  ) {
    this.clear();
  }

  clear(): void {
    this.ids = 1;
    this.known.reset(0);
    this.rehash(FIRST_SLOTS);
  }

  // @inline
  hashOf(at: usize, length: usize): u32 {
    const seed = this.seed;
    let hash = seed + length;
    for (; length > 8; at += 8, length -= 8) {
      hash = (hash ^ load<u64>(at)) * seed;
      hash ^= hash >> 32;
    }
    hash = (hash ^ (load<u64>(at) << (64 - 8 * length))) * seed;
    return u32(((hash ^ (hash >> 32)) * 0x9e3779b97f4a7c15) >> 32);
  }

  private rehash(count: u32): void {
    const slots = this.slots.reset(8 * count);
    memory.fill(slots, 0, 8 * count);
    this.mask = count - 1;
    for (let offset: usize = 0; offset < this.known.length;) {
      const text = this.known.start + offset;
      const hash = this.hashOf(text + HEADER, load<u32>(text, 4));
      let slot = hash & this.mask;
      while (load<u32>(slots + 8 * slot, 4)) slot = (slot + 1) & this.mask;
      store<u32>(slots + 8 * slot, hash);
      store<u32>(slots + 8 * slot, offset + 1, 4);
      offset += HEADER + load<u32>(text, 4);
    }
  }

  /** A new id for a text, whether or not it was met before. */
  fresh(start: usize, length: usize, depth: u32): u32 {
    const number = depth ? integerAt(start, length) : 0;
    store<f64>(freshNumbers.extend(8), number);
    store<u8>(freshDepths.extend(1), depth);
    if (isNaN(number)) {
      const to = freshTexts.extend(length + 1);
      copyBytes(to, start, length);
      store<u8>(to + length, Byte.COMMA);
    }
    return this.ids++;
  }

  // @inline
  idOf(start: usize, length: usize, depth: u32): u32 {
    const hash = this.hashOf(start, length);
    let slot = hash & this.mask;
    for (; ; slot = (slot + 1) & this.mask) {
      const at = this.slots.start + 8 * slot;
      if (!load<u32>(at, 4)) break;
      if (load<u32>(at) !== hash) continue;
      const text = this.known.start + load<u32>(at, 4) - 1;
      if (load<u32>(text, 4) !== length || load<u32>(text, 8) !== depth) continue;
      if (sameBytes(text + HEADER, start, length)) return load<u32>(text);
    }
    const id = this.fresh(start, length, depth);
    store<u32>(this.slots.start + 8 * slot, hash);
    store<u32>(this.slots.start + 8 * slot, this.known.length + 1, 4);
    const text = this.known.extend(HEADER + length);
    store<u32>(text, id);
    store<u32>(text, length, 4);
    store<u32>(text, depth, 8);
    copyBytes(text + HEADER, start, length);
    if (this.ids > this.mask / 2) this.rehash(2 * (this.mask + 1));
    return id;
  }
}

/** The value of valid JSON that is a safe integer without a sign, else NaN. */
function integerAt(at: usize, length: usize): f64 {
  if (length > 16) return NaN;
  let value: u64 = 0;
  for (const end = at + length; at < end; at++) {
    const digit = u32(byteAt(at) - Byte.ZERO);
    if (digit > 9) return NaN;
    value = value * 10 + digit;
  }
  return value <= MAX_SAFE_INTEGER ? f64(i64(value)) : NaN;
}

/** The id of what a row has at the table's path, or of the list that the path meets on its way. */
function idIn(table: Table, record: usize, remembers: bool): u32 {
  if (!load<u32>(record)) return table.fresh(0, 0, 0);
  let node = table.node;
  while (!load<u32>(record + node.offset)) {
    const parent = node.parent;
    if (!parent) return 0;
    node = parent;
  }
  let start: usize = load<u32>(record + node.offset);
  let length: usize = load<u32>(record + node.offset, 4) - start;
  if (node !== table.node && byteAt(start) !== Byte.OPEN_LIST) return 0;
  if (!table.keepsMaps && byteAt(start) === Byte.OPEN_OBJECT) {
    if (byteAt(pastSpace(start + 1)) === Byte.CLOSE_OBJECT) return 0;
    start = SOME_MAP;
    length = 6;
  }
  if (!remembers) return table.fresh(start, length, node.depth);
  return table.idOf(start, length, node.depth);
}

/** Takes what `preload` reads, so that the reads are not optimised away. */
const SINK = memory.data(4);
const slotsAhead = new Buffer();

/**
 * Brings the slots and texts that some rows will need into the cache. In these short loops the
 * processor waits for many at once, where a look-up would wait for each in turn.
 */
function preload(table: Table, rows: usize, count: u32): void {
  const first = slotsAhead.reset(4 * count);
  const end = first + 4 * count;
  for (let at = first; at < end; at += 4, rows += 4) {
    const span = records.start + load<u32>(rows) * recordBytes + table.node.offset;
    const start = load<u32>(span);
    const length = start ? min(load<u32>(span, 4) - start, 128) : 0;
    store<u32>(at, table.slots.start + 8 * (table.hashOf(start, length) & table.mask));
  }
  for (let at = first; at < end; at += 4) store<u32>(at, load<u32>(load<u32>(at), 4));
  const known = table.known.start;
  let sum: u32 = 0;
  for (let at = first; at < end; at += 4) {
    const text = known + load<u32>(at);
    sum += load<u8>(text) + load<u8>(text, 31);
  }
  store<u32>(SINK, sum);
}

/** Replaces each of the row numbers at `rows` by its id. Unless it `remembers`, every text is fresh. */
export function internRows(table: Table, rows: usize, count: u32, remembers: bool): void {
  freshNumbers.reset(0);
  freshDepths.reset(0);
  freshTexts.reset(0);
  if (remembers && table.ids > CACHED_IDS) preload(table, rows, count);
  for (const end = rows + 4 * count; rows < end; rows += 4) {
    store<u32>(rows, idIn(table, records.start + load<u32>(rows) * recordBytes, remembers));
  }
}
