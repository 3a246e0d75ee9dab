import { invalid } from '../../errors.js';
import { Byte } from '../../json/bytes.js';
import { Pace, STEP, type Work } from '../../pace.js';
import type { JsonObject } from '../../value/json.js';
import { CHUNK_BYTES } from './server-limits.js';

export interface BodyShape {
  readonly depth: number;
  readonly values: number;
  /** The option that sets `values`. */
  readonly limit: string;
  /** The text is only parsed, and never copied, so an object counts as one value. */
  readonly uncopied?: boolean;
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

const past = (what: string): Error => invalid('LIMIT_EXCEEDED', `The request body ${what}.`);
const tooMany = ({ values, limit }: BodyShape): Error =>
  past(`has more than ${values} values (limit ${limit})`);

/** Counted on the text: `JSON.parse` cannot pause, and takes seconds over megabytes of brackets. */
export function* checkShape(text: string, most: BodyShape): Work<void> {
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
        if (code === Byte.OPEN_OBJECT && !most.uncopied && ++objects > FREE_OBJECTS)
          values += WIDE_WEIGHT - 1;
        const opens = code === Byte.OPEN_LIST || code === Byte.OPEN_OBJECT;
        if (opens && ++depth > most.depth) throw past(`nests more than ${most.depth} deep`);
        if (opens) members.open(depth);
        inString = code === Byte.QUOTE;
        if (inString) from = i;
        starting = opens || code === Byte.COMMA;
      }
    }
    if (values > most.values) throw tooMany(most);
  }
}

/** The same for XML, whose elements and attributes are its values. */
export function* checkElements(xml: string, most: BodyShape): Work<void> {
  let [found, values, attributes] = [0, 0, 0];
  for (const [start] of xml.matchAll(/<(?!\/)|=\s*["']/g)) {
    attributes = start === '<' ? 0 : attributes + 1;
    if ((values += attributes > NARROW_MEMBERS ? WIDE_WEIGHT : 1) > most.values)
      throw tooMany(most);
    if (++found % STEP === 0) yield;
  }
}

/** An updated object may hold this many times the values of a body. */
const GROWN_VALUES = 2;

/**
 * Refuses the result of an update, since updates could add up to an object that no request can
 * handle in time. One that was loaded past the limit can still be updated.
 */
export async function checkGrowth(
  maxBodyValues: number,
  updated: JsonObject,
  stored: () => Promise<JsonObject | undefined>,
): Promise<void> {
  const limit = `maxBodyValues, times ${GROWN_VALUES} for an updated object`;
  const most = { depth: Infinity, values: GROWN_VALUES * maxBodyValues, limit };
  const fits = (object: JsonObject | undefined): Promise<boolean> =>
    new Pace().run(checkShape(JSON.stringify(object ?? {}), most)).then(
      () => true,
      () => false,
    );
  if ((await fits(updated)) || !(await fits(await stored()))) return;
  throw past(`would leave an object with more than ${most.values} values (limit ${limit})`);
}
