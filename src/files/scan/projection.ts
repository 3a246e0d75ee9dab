import { isObject, put, type Json, type JsonObject } from '../../value/json.js';
import { parseJson } from '../../value/parse-json.js';
import type { Path } from '../../value/path.js';
import { BROKEN, Byte, nextInString, viewOf } from '../../json/bytes.js';
import { pastSpace, pastValue } from '../../json/validate.js';

/** What to do at a node: descend into the value, read it whole, or give up on the row. */
const enum Role {
  THROUGH,
  WHOLE,
  STOP,
}

const RECENT = 64;
/** Reading recurses once a key, so what lies deeper than this is read whole. */
const LONGEST_PATH = 30;

/** A node in the trie of wanted paths. */
class PathNode {
  readonly bytes: Buffer;
  /** Its children, by the length of their keys, which rules out most keys at once. */
  readonly next: PathNode[][] = [];
  role = Role.THROUGH;
  /** A cache of the strings last read at this path. */
  readonly recent = new Array<string>(RECENT).fill('');

  constructor(readonly key: string) {
    this.bytes = Buffer.from(key);
  }

  add(path: Path, role: Role, depth = 0): void {
    const key = path[depth];
    if (key === undefined) this.role = role;
    // A lone surrogate has no UTF-8, so only an escaped key can equal it.
    else if (!/\p{Cs}/u.test(key)) {
      const length = Buffer.byteLength(key);
      while (this.next.length <= length) this.next.push([]);
      const nodes = this.next[length]!;
      const node =
        nodes.find((other) => other.key === key) ?? nodes[nodes.push(new PathNode(key)) - 1]!;
      node.add(path, role, depth + 1);
      if (role === Role.STOP && this.role === Role.WHOLE) this.role = role;
    }
  }
}

function childAt(
  from: PathNode,
  bytes: Buffer,
  start: number,
  length: number,
): PathNode | undefined {
  if (length >= from.next.length) return undefined;
  const nodes = from.next[length]!;
  for (let s = 0; s < nodes.length; s++) {
    const key = nodes[s]!.bytes;
    let i = 0;
    while (i < length && key[i] === bytes[start + i]) i++;
    if (i === length) return nodes[s];
  }
  return undefined;
}

/** The text of some bytes. Rows repeat their enums, and comparing is quicker than decoding. */
function textAt(bytes: Buffer, start: number, end: number, recent: string[]): string {
  const slot = ((end - start) * 7 + bytes[end - 1]! * 3 + bytes[end - 2]!) & (RECENT - 1);
  const text = recent[slot]!;
  let i = text.length === end - start ? text.length : -1;
  while (i > 0 && bytes[start + i - 1] === text.charCodeAt(i - 1) && bytes[start + i - 1]! < 0x80)
    i--;
  return i === 0 ? text : (recent[slot] = bytes.toString('utf8', start, end));
}

/** Reads a wanted value. A repeated key replaces the earlier value, as it does in `JSON.parse`. */
function readMember(
  bytes: Buffer,
  view: DataView,
  at: number,
  end: number,
  node: PathNode,
  into: JsonObject,
): number {
  let value: Json;
  let past: number;
  if (node.role === Role.STOP) return BROKEN;
  if (node.role === Role.THROUGH && bytes[at] === Byte.OPEN_OBJECT) {
    past = readObject(bytes, view, at, end, node, (value = {}));
  } else if (
    bytes[at] === Byte.QUOTE &&
    bytes[(past = nextInString(view, at + 1, end))] === Byte.QUOTE
  ) {
    value = textAt(bytes, at + 1, past++, node.recent);
  } else {
    if ((past = pastValue(bytes, view, at, end)) < 0) return BROKEN;
    value = parseJson(bytes.toString('utf8', at, past));
  }
  put(into, node.key, value);
  return past;
}

function readObject(
  bytes: Buffer,
  view: DataView,
  at: number,
  end: number,
  from: PathNode,
  into: JsonObject,
): number {
  if (bytes[(at = pastSpace(bytes, at + 1))] === Byte.CLOSE_OBJECT) return at + 1;
  for (;;) {
    if (bytes[at] !== Byte.QUOTE && bytes[(at = pastSpace(bytes, at))] !== Byte.QUOTE)
      return BROKEN;
    const key = at + 1;
    if (bytes[(at = nextInString(view, key, end))] !== Byte.QUOTE) return BROKEN;
    const node = childAt(from, bytes, key, at - key);
    if (bytes[++at] !== Byte.COLON && bytes[(at = pastSpace(bytes, at))] !== Byte.COLON)
      return BROKEN;
    if (node) at = readMember(bytes, view, pastSpace(bytes, at + 1), end, node, into);
    else at = pastValue(bytes, view, at + 1, end);
    if (at < 0) return BROKEN;
    if (bytes[at]! <= 0x20) at = pastSpace(bytes, at);
    if (bytes[at++] !== Byte.COMMA) return bytes[at - 1] === Byte.CLOSE_OBJECT ? at : BROKEN;
  }
}

/**
 * Reads only some paths of a row, and checks the rest without building it. At those paths the result
 * is what `parseJson` gives. A list on the way is read whole.
 */
export class Projection {
  readonly #root = new PathNode('');
  #bytes!: Buffer;
  #view!: DataView;

  /** A row that has one of the `stops` is not projected. */
  constructor(paths: readonly Path[], stops: readonly Path[]) {
    for (const path of paths) this.#root.add(path.slice(0, LONGEST_PATH), Role.WHOLE);
    for (const path of stops) this.#root.add(path.slice(0, LONGEST_PATH), Role.STOP);
  }

  start(bytes: Buffer): void {
    this.#bytes = bytes;
    this.#view = viewOf(bytes);
  }

  /** Nothing for a row that must be parsed whole: a broken one, or one with an escaped key. */
  read(start: number, end: number): JsonObject | undefined {
    const row = {};
    const past = readObject(this.#bytes, this.#view, start, this.#bytes.length, this.#root, row);
    return past === end ? row : undefined;
  }
}

/** The same projection, for rows that are already parsed. */
export function pathPicker(paths: readonly Path[], depth = 0): (row: JsonObject) => JsonObject {
  if (depth === LONGEST_PATH || paths.some(({ length }) => length === depth)) return (row) => row;
  const below = (key: string): Path[] => paths.filter((path) => path[depth] === key);
  const keys = new Set(paths.map((path) => path[depth]!));
  const pickers = new Map([...keys].map((key) => [key, pathPicker(below(key), depth + 1)]));
  return (row) => {
    const picked: JsonObject = {};
    for (const key of Object.keys(row)) {
      const pick = pickers.get(key);
      if (pick) put(picked, key, isObject(row[key]) ? pick(row[key]) : row[key]!);
    }
    return picked;
  };
}
