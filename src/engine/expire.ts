import { parseFilter } from '../filter/parse.js';
import { member } from '../value/json.js';
import { Access } from './access.js';
import { checkOpen, type Context } from './context.js';
import { deleteObject } from './delete.js';
import { API_KEYS, ISSUED_KEYS } from './names.js';
import { isNamespaceKind } from './namespaces.js';
import type { RunTransaction } from './transactor.js';
import { writeMany } from './write-many.js';

const DELETION_TIMES = [
  'meta.will_be_deleted_at',
  'meta.index_data.will_be_deleted_at',
  'context.will_be_deleted_at',
];

/** Deletes the objects whose time has passed, and expired API keys. Gives how many. */
export async function deleteExpired(
  context: Context,
  run: RunTransaction,
  signal: AbortSignal | undefined,
): Promise<number> {
  checkOpen(context);
  let count = 0;
  for (const kind of context.kinds) {
    if (!kind.operations.includes('delete') || isNamespaceKind(context, kind.kind)) continue;
    const isKey = kind.kind === 'APIKey';
    const paths = isKey ? [...DELETION_TIMES, 'spec.expiration_time'] : DELETION_TIMES;
    // Protocol buffers write an unset time as the start of year 1 or of 1970.
    const filter = parseFilter(
      paths.map((path) => `${path} > date(1970-01-01) and ${path} <= now()`).join(' or '),
    );
    const matching = { kind, filter, signal, namespace: undefined, access: Access.UNLIMITED };
    count += await writeMany(context, run, matching, async (writeSet, object) => {
      await deleteObject(context, writeSet, kind, object, false);
      const key = isKey && member(object.spec, 'key');
      if (typeof key !== 'string' || key === '') return;
      if ((await writeSet.get(API_KEYS, key))?.uuid !== object.uuid) return;
      for (const collection of [API_KEYS, ISSUED_KEYS]) writeSet.put(collection, key, null);
    });
  }
  return count;
}
