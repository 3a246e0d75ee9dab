import { isAlias, isMap, isPair, isScalar, isSeq, type Pair, type Scalar } from 'yaml';
import { copy, isObject, put, type Json, type JsonObject } from '../../value/json.js';
import { survivesDouble } from '../../value/number.js';
import { shown } from '../../wording.js';

/** How many values the aliases of one row or document may stand for. */
const MOST_ALIASED = 1_000_000;

function scalarOf({ value, source = '' }: Scalar, onNonFinite: () => void): Json {
  if (typeof value === 'number' && /\.(?:nan|inf)$/i.test(source)) return (onNonFinite(), null);
  if (value instanceof Uint8Array) return Buffer.from(value).toString('base64');
  // An id such as 00123 or 65e999 keeps its spelling, which a number would lose.
  const isOdd = /^0\d/.test(source) || (typeof value === 'number' && !Number.isFinite(value));
  if (isOdd || value instanceof Date || typeof value === 'symbol') return source;
  if (typeof value !== 'bigint') return value as Json;
  return survivesDouble(String(value)) ? Number(value) : String(value);
}

/**
 * Turns the nodes of one document into JSON, part by part. The library's own conversion needs the whole
 * document to resolve an alias, and searches it again for each.
 */
export class YamlValues {
  /** The value of each anchor and the number of values in it, or nothing while it is being read. */
  readonly #anchors = new Map<string, { value: Json; size: number } | undefined>();
  #size = 0;
  #aliased = 0;

  constructor(readonly onNonFinite: () => void) {}

  convert(node: unknown): Json {
    this.#aliased = 0;
    return this.#valueOf(node);
  }

  #valueOf(node: unknown): Json {
    if (isAlias(node)) {
      const anchor = this.#anchors.get(node.source);
      if (!anchor) throw new Error(`The alias *${node.source} has no finished anchor before it`);
      if ((this.#aliased += anchor.size) > MOST_ALIASED)
        throw new Error('Its aliases stand for more than 1,000,000 values');
      this.#size += anchor.size;
      return copy(anchor.value);
    }
    if (!isScalar(node) && !isMap(node) && !isSeq(node))
      return isPair(node) ? this.#objectOf([node]) : null;
    const before = this.#size++;
    if (node.anchor) this.#anchors.set(node.anchor, undefined);
    let value: Json;
    if (isScalar(node)) value = scalarOf(node, this.onNonFinite);
    else if (isMap(node) && node.tag?.endsWith(':set'))
      value = node.items.map(({ key }) => this.#valueOf(key));
    else if (isMap(node) || node.tag?.endsWith(':omap'))
      value = this.#objectOf(node.items as Pair[]);
    else value = node.items.map((item) => this.#valueOf(item));
    if (node.anchor)
      this.#anchors.set(node.anchor, { value: copy(value), size: this.#size - before });
    return value;
  }

  #objectOf(pairs: readonly Pair[]): JsonObject {
    const object: JsonObject = {};
    for (const pair of pairs) {
      const key = this.#valueOf(pair.key) ?? '';
      const value = this.#valueOf(pair.value);
      if (!isScalar(pair.key) || typeof pair.key.value !== 'symbol') {
        put(object, typeof key === 'string' ? key : JSON.stringify(key), value);
        continue;
      }
      // The key `<<` merges in whatever the map does not have.
      for (const merged of [value].flat()) {
        if (!isObject(merged)) throw new Error(`Only a map can be merged, not ${shown(merged)}`);
        for (const [name, held] of Object.entries(merged))
          if (!Object.hasOwn(object, name)) put(object, name, held);
      }
    }
    return object;
  }
}
