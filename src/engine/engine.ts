import { openDatabase } from './database.js';
import { createCatalogue } from '../kinds/catalogue.js';
import { declareJoinKeys } from '../kinds/join-keys.js';
import { resolveLimits } from '../limits.js';
import { checkOptions, FLAG, FUNCTION, OBJECT, TEXT, type OptionRules } from '../options.js';
import type { Store } from '../storage/store.js';
import { readClock } from '../value/clock.js';
import { copy, type JsonObject } from '../value/json.js';
import { Access } from './access.js';
import type { Engine, EngineOptions } from './api.js';
import { bulkWrites } from './bulk.js';
import { abortable } from './call-options.js';
import { checkOpen, type Context } from './context.js';
import { declareKeys } from './declare-keys.js';
import { deleteExpired } from './expire.js';
import { load } from './load.js';
import { checkKey, checkNamespace, privateCollection } from './names.js';
import { objects } from './objects.js';
import { reads } from './reads.js';
import { attemptTransaction } from './transaction.js';
import { Transactor, type RunTransaction } from './transactor.js';
import { uuidMaker } from './uuid.js';
import { readWhole } from './write-only.js';

function isStore(value: unknown): boolean {
  const { get, scan, commit } = (value ?? {}) as Partial<Store>;
  return [get, scan, commit].every((method) => typeof method === 'function');
}

const OPTIONS: OptionRules<EngineOptions> = {
  storage: [isStore, "a store, such as sqlite('data.db')"],
  kinds: [Array.isArray, 'a list'],
  builtInKinds: FLAG,
  limits: OBJECT,
  now: FUNCTION,
  typePackage: TEXT,
  onQuery: FUNCTION,
};

async function contextOf(options: EngineOptions, defaultStore: () => Store): Promise<Context> {
  checkOptions(options, OPTIONS);
  const { storage: store = defaultStore(), now } = options;
  const limits = resolveLimits(options.limits);
  const kinds = createCatalogue(options.kinds, options.builtInKinds);
  declareJoinKeys(store, kinds);
  return {
    limits,
    kinds,
    typePackage: options.typePackage || undefined,
    onQuery: options.onQuery,
    now: () => readClock(now),
    newUuid: uuidMaker(),
    closed: false,
    // Last, so that a wrong option leaves nothing open.
    database: await openDatabase(store, limits),
  };
}

/** Opens an engine on the store in the options, or else on the one that `defaultStore` makes. */
export async function openEngine(
  options: EngineOptions | undefined,
  defaultStore: () => Store,
): Promise<Engine> {
  const context = await contextOf(options ?? {}, defaultStore);
  const { database, kinds, limits, now } = context;
  const transactor = new Transactor(database);
  const run: RunTransaction = async (work) => {
    checkOpen(context);
    return transactor.run(work);
  };
  async function read(collection: string, key: string): Promise<JsonObject | undefined> {
    checkOpen(context);
    return (await database.get(collection, [key]))[0]?.value;
  }

  await declareKeys(context, run).catch(async (error: unknown) => {
    await database.close();
    throw error;
  });

  return {
    kinds,
    limits,
    now,

    namespace(name, options) {
      checkNamespace(name);
      const access = Access.of(options, context);
      const lists = reads(context, access, name);
      const bulk = bulkWrites(context, run, access, name);
      return Object.assign(lists, objects(context, { run, read }, access, name), bulk, { name });
    },
    everywhere: (options) => reads(context, Access.of(options, context), undefined),
    load: (kind, rows, options) => load(context, run, kind, rows, options),
    transaction: (work) => run((writeSet) => attemptTransaction(context, writeSet, work)),

    async deleteExpired(options) {
      abortable(options, ['signal']);
      return { count: await deleteExpired(context, run, options?.signal) };
    },

    private: {
      async get(collection, key) {
        const value = await read(privateCollection(collection), checkKey(key, 'key'));
        return value && copy(value);
      },
      async *entries(collection) {
        checkOpen(context);
        for await (const records of database.scan(privateCollection(collection))) {
          for (const { key, value } of records) yield [key, copy(value)];
        }
      },
    },

    system: {
      async get(name, uuid) {
        checkOpen(context);
        const whole = await readWhole(database, kinds.get(name), checkKey(uuid));
        return whole && copy(whole);
      },
    },

    stats: () => database.stats(),

    async close() {
      context.closed = true;
      await transactor.settled();
      await database.close();
    },
  };
}
