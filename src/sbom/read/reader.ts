// All that a document reads, it reads here: by the engine's public queries, as the caller.
import { Access } from '../../engine/access.js';
import type { Engine, Reads } from '../../engine/api.js';
import { Fields } from '../../plan/fields.js';
import { Pace } from '../../pace.js';
import type { JsonObject } from '../../value/json.js';
import { namespaceOf } from '../../value/namespace.js';
import { quote } from '../../value/path.js';
import { byteLength } from '../../value/text.js';
import type { DocumentOptions } from '../request.js';
import { addTo, textAt } from '../values.js';

/** Values in one filter, which is parsed without a pause. */
const MOST_VALUES = 5000;

export interface Search {
  /** Looks in all that the caller reaches, `oss` included, and not only below the namespace. */
  readonly anywhere?: boolean;
  readonly filter?: readonly string[];
}

export class Reader {
  readonly pace: Pace;
  readonly namespace: string | undefined;
  readonly #access: Access;
  readonly #near: Reads;
  readonly #anywhere: Reads;

  constructor(
    readonly engine: Engine,
    options: DocumentOptions = {},
  ) {
    // A mistyped `caller` would read with every right.
    new Fields(options, ['namespace', 'caller', 'signal'], 'options', false);
    const { namespace, caller, signal } = options;
    this.pace = new Pace(signal);
    this.namespace = namespace;
    this.#access = Access.of({ caller }, engine);
    this.#anywhere = engine.everywhere({ caller });
    this.#near = namespace === undefined ? this.#anywhere : engine.namespace(namespace, { caller });
  }

  /** Every match. The objects are the store's own, and must not be changed. */
  async all(kind: string, { anywhere, filter }: Search): Promise<JsonObject[]> {
    const reads = anywhere ? this.#anywhere : this.#near;
    const options = { signal: this.pace.signal, borrow: true };
    const found: JsonObject[] = [];
    for await (const object of reads.iterate(kind, { filter, traverse: true }, options)) {
      found.push(object);
    }
    return found;
  }

  /** The objects that have one of some values at a path, by that value. */
  async by(
    kind: string,
    path: string,
    values: Iterable<string>,
    search: Search = {},
  ): Promise<Map<string, JsonObject[]>> {
    const found = new Map<string, JsonObject[]>();
    const keys = path.split('.');
    for (const list of this.#lists(values)) {
      const filter = [`${path} in [${list}]`, ...(search.filter ?? [])];
      for (const object of await this.all(kind, { ...search, filter })) {
        addTo(found, textAt(object, ...keys), object);
        if (this.pace.due) await this.pace.rest();
      }
      await this.pace.rest();
    }
    return found;
  }

  /** The children of some packages, by parent. A caller who cannot read them is refused, since none would reassure. */
  async under(kind: string, packages: readonly JsonObject[]): Promise<Map<string, JsonObject[]>> {
    // The children of a package that is handed down may be handed down too.
    for (const each of packages.filter(({ propagate }) => propagate !== true))
      this.#access.check('read', this.engine.kinds.get(kind), namespaceOf(each)!);
    const uuids = packages.map(({ uuid }) => uuid as string);
    return this.by(kind, 'meta.parent_uuid', uuids);
  }

  /** Quoted values, in lists that fit a filter. */
  *#lists(values: Iterable<string>): Iterable<string> {
    const { listValues, filterBytes } = this.engine.limits;
    const list: string[] = [];
    const seen = new Set<string>();
    let bytes = 0;
    for (const value of values) {
      if (seen.size === seen.add(value).size) continue;
      bytes += byteLength(list[list.push(quote(value)) - 1]!) + 1;
      if (list.length < Math.min(MOST_VALUES, listValues) && bytes < filterBytes / 2) continue;
      yield list.splice(0).join();
      bytes = 0;
    }
    if (list.length > 0) yield list.join();
  }
}
