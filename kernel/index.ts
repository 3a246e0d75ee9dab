// The shredder's kernel, in AssemblyScript. src/json/kernel.ts describes these exports.
import { Buffer } from './buffer';
import { freshDepths, freshNumbers, freshTexts, internRows, Table } from './intern';
import { writeParts } from './parts';
import { addKey, Node } from './trie';
import { irregular, unsure, walkRows } from './walk';

const text = new Buffer();
const extents = new Buffer();
const ids = new Buffer();

/** In the order of `Area`. */
function areaOf(area: i32): Buffer {
  if (area < 4) return area === 0 ? text : area === 1 ? extents : area === 2 ? unsure : ids;
  return area === 4 ? freshNumbers : area === 5 ? freshDepths : area === 6 ? freshTexts : irregular;
}

export function reserve(area: i32, bytes: usize): usize {
  return areaOf(area).reset(bytes);
}

export function startOf(area: i32): usize {
  return areaOf(area).start;
}

export function lengthOf(area: i32): usize {
  return areaOf(area).length;
}

export function addNode(parent: Node | null, roles: i32): Node {
  return addKey(parent, text.start, text.length, roles);
}

export function addTable(node: Node, keepsMaps: bool, random: f64): Table {
  return new Table(node, keepsMaps, (reinterpret<u64>(random) * 0x9e3779b97f4a7c15) | 1);
}

export function clearTable(table: Table): void {
  table.clear();
}

export function tableBytes(table: Table): usize {
  return table.known.length;
}

/** Looks at 32 bytes for each branch, since lines are long. */
function nextNewline(at: usize): usize {
  const newline = i8x16.splat(0x0a);
  while (true) {
    const first = i8x16.eq(v128.load(at), newline);
    const second = i8x16.eq(v128.load(at, 16), newline);
    if (v128.any_true(v128.or(first, second))) {
      return at + ctz(i8x16.bitmask(first) | (i8x16.bitmask(second) << 16));
    }
    at += 32;
  }
}

export function findLines(): void {
  const start = text.start;
  store<u8>(start + text.length, 0x0a);
  extents.reset(0);
  for (let at: usize = 0; at < text.length; at++) {
    const extent = extents.extend(8);
    store<u32>(extent, at);
    at = nextNewline(start + at) - start;
    store<u32>(extent, at, 4);
  }
}

export function walk(findsIrregular: bool): void {
  walkRows(text.start, extents.start, extents.length / 8, findsIrregular);
}

export function intern(table: Table, remembers: bool): void {
  internRows(table, ids.start, ids.length / 4, remembers);
}

export function findParts(): void {
  writeParts(freshTexts, ids.start, ids.length / 4);
}
