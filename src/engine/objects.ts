import { Code, invalid, throwIfAborted, TrommelError } from '../errors.js';
import { pausable } from '../filter/pausable.js';
import { predicateOf } from '../filter/predicate.js';
import { hasUuid, type Filter } from '../filter/tree.js';
import type { Kind, Operation } from '../kinds/kind.js';
import type { KindTypes } from '../kinds/resource.js';
import { withoutPaths } from '../mask/hidden-paths.js';
import { masker, parseMask } from '../mask/read-mask.js';
import { Fields } from '../plan/fields.js';
import { Pace } from '../pace.js';
import { guardAt } from '../plan/plan-filter.js';
import { copy, roughBytes, type JsonObject } from '../value/json.js';
import { overlaps, parsePath, printPath, type Path } from '../value/path.js';
import { instantOf } from '../value/time.js';
import { shown } from '../wording.js';
import type { Access } from './access.js';
import { admit, admitAll } from './admit.js';
import type { Objects, UpdateOptions } from './api.js';
import { abortable, readOptions } from './call-options.js';
import { checkUpdate, type CheckedUpdate } from './check-update.js';
import { startReport } from './query-report.js';
import { kindFor, type Context } from './context.js';
import { createObject, createObjects, singletonOf } from './create.js';
import { deleteObject } from './delete.js';
import { claimKey, holderOf, taken } from './unique-keys.js';
import type { WriteSet } from './write-set.js';
import { checkKey } from './names.js';
import { namespaceNamedBy } from './namespaces.js';
import type { RunTransaction } from './transactor.js';
import { createSingleton, updateObject } from './update.js';
import { checkWritable, isVisible, type WriteTarget } from './write-target.js';

/** How single objects are read and written: on their own, or within a transaction. */
export interface Channel {
  readonly run: RunTransaction;
  read(collection: string, key: string): Promise<JsonObject | undefined>;
}

function notFound(kind: Kind, uuid: string, namespace?: string): TrommelError {
  const where = namespace === undefined ? '' : ` in "${namespace}"`;
  const message = `There is no ${kind.kind} ${shown(uuid)}${where}.`;
  return new TrommelError(Code.NOT_FOUND, 'NOT_FOUND', message);
}

/** Refuses a write whose `if` the stored object, as the caller sees it, does not pass. */
async function checkCondition(
  context: Context,
  condition: Filter | undefined,
  visible: JsonObject | undefined,
  pace: Pace,
): Promise<void> {
  if (!condition) return;
  const passes = predicateOf(condition, instantOf(context.now()));
  if (visible && (await pace.run(pausable(() => passes(visible))))) return;
  const message = 'The stored object does not pass the condition "if". Read it again.';
  throw new TrommelError(Code.FAILED_PRECONDITION, 'CONDITION_FAILED', message, { field: 'if' });
}

/** The pace of work on a stored object, which counts as held by the request. */
function paceOver(stored: JsonObject | undefined, signal: AbortSignal | undefined): Pace {
  const pace = new Pace(signal);
  pace.meter?.hold(roughBytes(stored));
  return pace;
}

function conditionIn(options: unknown, { limits }: Context): Filter | undefined {
  if ((options as UpdateOptions | undefined)?.if === undefined) return undefined;
  return guardAt(new Fields(options, ['if'], '', true), 'if', limits);
}

/** The paths of the declared unique key that `on` names. */
function keyNamed(kind: Kind, options: unknown, hidden: readonly Path[]): readonly string[] {
  const given = abortable(options, ['on', 'signal']);
  const on = given.raw('on');
  const paths = Array.isArray(on) ? on.map((path) => parsePath(String(path), 'on')) : [];
  const names = paths.map(printPath);
  const key = kind.unique?.find(
    (each) => each.length === names.length && each.every((name) => names.includes(name)),
  );
  if (key && !paths.some((path) => hidden.some((other) => overlaps(path, other)))) return key;
  throw given.wrong('on', `the paths of a unique key of ${kind.kind}, none of them hidden`);
}

/** The single objects of one namespace, for one caller. */
export function objects(
  context: Context,
  { run, read }: Channel,
  access: Access,
  namespace: string,
): Objects {
  const visible = (kind: Kind, object: JsonObject): JsonObject =>
    withoutPaths(object, access.hidden(kind));

  /** The caller's copy of what was written. It first yields if the write has used up the time slice. */
  async function resultOf(kind: Kind, written: JsonObject, pace: Pace): Promise<JsonObject> {
    if (pace.due) await pace.rest();
    return copy(visible(kind, written));
  }

  const target = (writeSet: WriteSet, kind: Kind): WriteTarget => {
    return { context, writeSet, kind, namespace, access };
  };

  function writable(name: string, operation: Operation): Kind {
    const kind = kindFor(context, name, operation);
    access.check('write', kind, namespace);
    return kind;
  }

  function owned(
    action: 'read' | 'write',
    kind: Kind,
    uuid: string,
    found?: JsonObject,
  ): JsonObject {
    if (!found || !isVisible({ context, kind, namespace, access }, found))
      throw notFound(kind, uuid, namespace);
    const named = namespaceNamedBy(context, kind.kind, found);
    if (named !== undefined) access.check(action, kind, named);
    return found;
  }

  /** The object that an update names: by its uuid, or the one of a singleton kind, if there is one yet. */
  async function toUpdate(
    where: WriteTarget,
    { uuid }: CheckedUpdate,
  ): Promise<JsonObject | undefined> {
    const { writeSet, kind } = where;
    if (uuid !== undefined) return owned('write', kind, uuid, await writeSet.get(kind.kind, uuid));
    const only = await singletonOf(where);
    const found = only === undefined ? undefined : await writeSet.get(kind.kind, only);
    return found && isVisible(where, found) ? found : undefined;
  }

  const untyped: Objects<KindTypes> = {
    async get(name, uuid, options) {
      const kind = kindFor(context, name, 'get');
      access.check('read', kind, namespace);
      const mask = masker(parseMask(readOptions(options, 'mask').text('mask') ?? ''));
      throwIfAborted(options?.signal);
      const filter = hasUuid(checkKey(uuid));
      const report = startReport(context, { kind: name, filter }, namespace);
      try {
        const stored = owned('read', kind, uuid, await read(name, uuid));
        paceOver(stored, options?.signal);
        const object = mask(visible(kind, stored));
        return options?.borrow ? object : copy(object);
      } finally {
        report?.();
      }
    },

    async create(name, body) {
      const kind = writable(name, 'create');
      const pace = new Pace();
      const given = admit(body, context.limits);
      const created = await run((writeSet) => createObject(target(writeSet, kind), given));
      return resultOf(kind, created, pace);
    },

    async createMany(name, bodies, options) {
      abortable(options, ['signal']);
      const pace = new Pace(options?.signal);
      const kind = writable(name, 'create');
      const given = admitAll(bodies, context.limits);
      const created = await run((writeSet) => createObjects(target(writeSet, kind), given, pace));
      return created.map((object) => copy(visible(kind, object)));
    },

    async update(name, object, options) {
      const kind = writable(name, 'update');
      const pace = new Pace();
      const change = checkUpdate(kind, admit(object, context.limits), options, context.limits);
      const condition = conditionIn(options, context);
      const updated = await run(async (writeSet) => {
        const where = target(writeSet, kind);
        const stored = await toUpdate(where, change);
        const seen = stored && visible(kind, stored);
        await checkCondition(context, condition, seen, paceOver(stored, options?.signal));
        return stored ? updateObject(where, stored, change) : createSingleton(where, change);
      });
      return resultOf(kind, updated, pace);
    },

    async upsert(name, body, options) {
      writable(name, 'create');
      const kind = writable(name, 'update');
      const on = keyNamed(kind, options, access.hidden(kind));
      const given = admit(body, context.limits);
      const key = claimKey(on, { ...given, tenant_meta: { namespace } });
      if (key === undefined) {
        throw invalid('INVALID_OBJECT', `An upsert needs a value at each of ${on.join(', ')}.`, {
          field: on[0],
        });
      }
      const written = await run(async (writeSet) => {
        const where = target(writeSet, kind);
        const stored = await holderOf(writeSet, kind, key);
        paceOver(stored, options.signal);
        if (!stored) return createObject(where, given);
        if (!isVisible(where, stored)) throw taken(kind, key);
        const change = checkUpdate(
          kind,
          { ...given, uuid: stored.uuid! },
          undefined,
          context.limits,
        );
        return updateObject(where, owned('write', kind, change.uuid!, stored), change);
      });
      return copy(visible(kind, written));
    },

    async delete(name, uuid, options) {
      const kind = writable(name, 'delete');
      checkKey(uuid);
      const force = abortable(options, ['force', 'if', 'signal']).flag('force') ?? false;
      const condition = conditionIn(options, context);
      await run(async (writeSet) => {
        const object = owned('write', kind, uuid, await writeSet.get(name, uuid));
        checkWritable(target(writeSet, kind), object);
        const pace = paceOver(object, options?.signal);
        await checkCondition(context, condition, visible(kind, object), pace);
        const named = namespaceNamedBy(context, name, object);
        if (force && named !== undefined) access.checkSubtree(named);
        await deleteObject(context, writeSet, kind, object, force);
      });
      return {};
    },
  };
  return untyped as Objects;
}
