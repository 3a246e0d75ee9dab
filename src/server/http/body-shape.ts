import { invalid } from '../../errors.js';
import { Byte } from '../../json/bytes.js';
import type { Work } from '../../pace.js';
import { CHUNK_BYTES } from './server-limits.js';

export interface BodyShape {
  readonly depth: number;
  readonly values: number;
  /** The option that sets `values`. */
  readonly limit: string;
}

/** V8 is about ten times slower over an object with very many members, so those count for more. */
const NARROW_MEMBERS = 1000;
const WIDE_WEIGHT = 10;
/** It is slower still to make a hidden class, for each sequence of keys that starts no earlier object. */
const FREE_CLASSES = 2000;
const MOST_CLASS_WEIGHT = 40;
/** An object takes far longer to copy than a scalar, which tells once there are this many. */
const FREE_OBJECTS = 50_000;

const mixed = (hash: number, more: number): number => {
  const product = Math.imul(hash ^ more, 0x9e3779b1);
  return product ^ (product >>> 15);
};

/** Weighs the members of objects, as they come. */
class MemberWeights {
  readonly #seed = (Math.random() * 2 ** 32) | 0;
  /** At each depth, the number of the open object's members so far, and a hash of their keys. */
  readonly #counts: number[] = [];
  readonly #hashes: number[] = [];
  readonly #classes = new Set<number>();

  open(depth: number): void {
    this.#counts[depth] = 0;
    this.#hashes[depth] = this.#seed;
  }

  /** How many values the member counts as whose key lies between two indexes. */
  weigh(depth: number, text: string, from: number, to: number): number {
    const count = ++this.#counts[depth]!;
    if (count > NARROW_MEMBERS) return WIDE_WEIGHT;
    let hash = this.#hashes[depth]!;
    for (let i = from; i <= to; i++) hash = mixed(hash, text.charCodeAt(i));
    this.#hashes[depth] = hash;
    const { size } = this.#classes;
    const isNew = this.#classes.add(hash).size > size;
    return isNew && size >= FREE_CLASSES ? Math.min(WIDE_WEIGHT + count, MOST_CLASS_WEIGHT) : 1;
  }
}

/** Counted on the text: `JSON.parse` cannot pause, and takes seconds over megabytes of brackets. */
export function* checkShape(text: string, most: BodyShape): Work<void> {
  const past = (what: string): Error => invalid('LIMIT_EXCEEDED', `The request body ${what}.`);
  let depth = 0;
  let values = 0;
  let objects = 0;
  const members = new MemberWeights();
  /** Where the last string starts and ends. */
  let [from, to] = [0, 0];
  let inString = false;
  // Whether the next thing, unless it closes a container, starts a value or its key.
  let starting = true;
  for (let i = 0; i < text.length; yield) {
    for (const end = Math.min(text.length, i + CHUNK_BYTES); i < end; i++) {
      const code = text.charCodeAt(i);
      if (inString) {
        if (code === Byte.QUOTE) {
          inString = false;
          to = i;
        } else if (code === Byte.BACKSLASH) i++;
      } else if (code === Byte.CLOSE_LIST || code === Byte.CLOSE_OBJECT) {
        depth--;
        starting = false;
      } else if (code > 0x20) {
        if (starting) values++;
        if (code === Byte.COLON) {
          values += members.weigh(depth, text, from, to) - 1;
          from = to;
        }
        if (code === Byte.OPEN_OBJECT && ++objects > FREE_OBJECTS) values += WIDE_WEIGHT - 1;
        const opens = code === Byte.OPEN_LIST || code === Byte.OPEN_OBJECT;
        if (opens && ++depth > most.depth) throw past(`nests more than ${most.depth} deep`);
        if (opens) members.open(depth);
        inString = code === Byte.QUOTE;
        if (inString) from = i;
        starting = opens || code === Byte.COMMA;
      }
    }
    if (values > most.values)
      throw past(`has more than ${most.values} values (limit ${most.limit})`);
  }
}
