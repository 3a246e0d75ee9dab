import { Code, throwIfAborted, TrommelError } from '../errors.js';
import type { Kind } from '../kinds/kind.js';
import type { KindTypes } from '../kinds/resource.js';
import { masker, parseMask } from '../mask/read-mask.js';
import { Fields } from '../plan/fields.js';
import { Pace } from '../pace.js';
import { copy, type JsonObject } from '../value/json.js';
import { namespaceOf } from '../value/namespace.js';
import { shown } from '../wording.js';
import type { Access } from './access.js';
import { admit, admitAll } from './admit.js';
import type { Objects } from './api.js';
import { abortable, readOptions } from './call-options.js';
import { kindFor, type Context } from './context.js';
import { createObject, createObjects, type WriteTarget } from './create.js';
import { deleteObject } from './delete.js';
import type { WriteSet } from './write-set.js';
import { checkKey } from './names.js';
import { namespaceNamedBy } from './namespaces.js';
import type { RunTransaction } from './transactor.js';
import { changeOf, updateObject, updateSingleton } from './update.js';

/** How single objects are read and written: on their own, or within a transaction. */
export interface Channel {
  readonly run: RunTransaction;
  read(collection: string, key: string): Promise<JsonObject | undefined>;
}

export function notFound(kind: Kind, uuid: string, namespace?: string): TrommelError {
  const where = namespace === undefined ? '' : ` in "${namespace}"`;
  const message = `There is no ${kind.kind} ${shown(uuid)}${where}.`;
  return new TrommelError(Code.NOT_FOUND, 'NOT_FOUND', message);
}

/** The single objects of one namespace, for one caller. */
export function objects(
  context: Context,
  { run, read }: Channel,
  access: Access,
  namespace: string,
): Objects {
  /**
   * The object, if this namespace owns it. For a namespace's record, the caller must also reach
   * that one.
   */
  function owned(
    action: 'read' | 'write',
    kind: Kind,
    uuid: string,
    found?: JsonObject,
  ): JsonObject {
    if (!found || namespaceOf(found) !== namespace) throw notFound(kind, uuid, namespace);
    const named = namespaceNamedBy(context, kind.kind, found);
    if (named === undefined) return found;
    // Lists leave such a record out, so any other answer would reveal its uuid.
    if (!access.allows('read', kind, named)) throw notFound(kind, uuid, namespace);
    access.check(action, kind, named);
    return found;
  }

  const target = (writeSet: WriteSet, kind: Kind): WriteTarget => {
    return { context, writeSet, kind, namespace, author: access.author };
  };

  const untyped: Objects<KindTypes> = {
    async get(name, uuid, options) {
      const kind = kindFor(context, name, 'get');
      access.check('read', kind, namespace);
      const mask = masker(parseMask(readOptions(options, 'mask').text('mask') ?? ''));
      throwIfAborted(options?.signal);
      const object = mask(owned('read', kind, uuid, await read(name, checkKey(uuid))));
      return options?.borrow ? object : copy(object);
    },

    async create(name, body) {
      const kind = kindFor(context, name, 'create');
      access.check('write', kind, namespace);
      const given = admit(body, context.limits);
      return copy(await run((writeSet) => createObject(target(writeSet, kind), given)));
    },

    async createMany(name, bodies, options) {
      abortable(options, ['signal']);
      const pace = new Pace(options?.signal);
      const kind = kindFor(context, name, 'create');
      access.check('write', kind, namespace);
      const given = admitAll(bodies, context.limits);
      return (await run((writeSet) => createObjects(target(writeSet, kind), given, pace))).map(
        copy,
      );
    },

    async update(name, object, options) {
      const kind = kindFor(context, name, 'update');
      access.check('write', kind, namespace);
      const change = changeOf(kind, admit(object, context.limits), options, context.limits);
      const { uuid } = change;
      const updated = await run(async (writeSet) => {
        if (uuid === undefined) return updateSingleton(target(writeSet, kind), change);
        const stored = owned('write', kind, uuid, await writeSet.get(name, uuid));
        return updateObject(target(writeSet, kind), stored, change);
      });
      return copy(updated);
    },

    async delete(name, uuid, options) {
      const kind = kindFor(context, name, 'delete');
      access.check('write', kind, namespace);
      checkKey(uuid);
      const force = new Fields(options, ['force'], '', false).flag('force') ?? false;
      await run(async (writeSet) => {
        const object = owned('write', kind, uuid, await writeSet.get(name, uuid));
        const named = namespaceNamedBy(context, name, object);
        if (force && named !== undefined) access.checkSubtree(named);
        await deleteObject(context, writeSet, kind, object, force);
      });
      return {};
    },
  };
  return untyped as Objects;
}
