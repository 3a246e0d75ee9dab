import { Code, invalid, TrommelError } from '../errors.js';
import { Queue } from '../queue.js';
import { copy, type JsonObject } from '../value/json.js';
import { Access } from './access.js';
import { admit } from './admit.js';
import type { Transaction } from './api.js';
import type { Context } from './context.js';
import { createObject } from './create.js';
import { deleteObject } from './delete.js';
import type { WriteSet } from './write-set.js';
import { checkKey, checkNamespace, privateCollection } from './names.js';
import { markNamespaceUsed } from './namespaces.js';
import { objects } from './objects.js';
import type { RunTransaction } from './transactor.js';

/** Runs a transaction's calls one after another, in the order made, each whole or not at all. */
class Steps {
  readonly #queue = new Queue();
  #ended = false;

  constructor(private readonly writeSet: WriteSet) {}

  readonly run: RunTransaction = (work) => {
    if (this.#ended) {
      const message =
        'The transaction has ended. Use it only inside the function that was given it.';
      throw new TrommelError(Code.FAILED_PRECONDITION, 'TRANSACTION_ENDED', message);
    }
    return this.#queue.run(() => this.writeSet.allOrNone(() => work(this.writeSet)));
  };

  async end(): Promise<void> {
    this.#ended = true;
    await this.#queue.settled();
  }
}

function transactionOf(context: Context, run: RunTransaction): Transaction {
  const { kinds, limits } = context;
  const read = (collection: string, key: string): Promise<JsonObject | undefined> =>
    run((writeSet) => writeSet.get(collection, key));

  function write(name: string, key: string, value: JsonObject | null): void {
    const collection = privateCollection(name);
    checkKey(key, 'key');
    void run(async (writeSet) => writeSet.put(collection, key, value));
  }

  return {
    namespace: (name, options) =>
      objects(context, { run, read }, Access.of(options, context), checkNamespace(name)),

    private: {
      async get(collection, key) {
        const value = await read(privateCollection(collection), checkKey(key, 'key'));
        return value && copy(value);
      },
      put: (collection, key, value) => write(collection, key, admit(value, limits)),
      delete: (collection, key) => write(collection, key, null),
    },

    system: {
      async create(name, namespace, body) {
        const where = { context, kind: kinds.get(name), namespace: checkNamespace(namespace) };
        const given = admit(body, limits);
        return copy(
          await run((writeSet) =>
            createObject({ ...where, writeSet, access: Access.UNLIMITED }, given),
          ),
        );
      },

      async delete(name, uuid) {
        const kind = kinds.get(name);
        checkKey(uuid);
        await run(async (writeSet) => {
          const object = await writeSet.get(name, uuid);
          if (object) await deleteObject(context, writeSet, kind, object, false);
        });
      },

      async ensureNamespace(name) {
        checkNamespace(name);
        await run((writeSet) => markNamespaceUsed(context, writeSet, name));
      },
    },
  };
}

/** One attempt at an embedder's transaction. */
export async function attemptTransaction<T>(
  context: Context,
  writeSet: WriteSet,
  work: (transaction: Transaction) => Promise<T>,
): Promise<T> {
  if (typeof work !== 'function')
    throw invalid('INVALID_PARAMETER', 'transaction needs a function.');
  const steps = new Steps(writeSet);
  try {
    return await work(transactionOf(context, steps.run));
  } finally {
    await steps.end();
  }
}
