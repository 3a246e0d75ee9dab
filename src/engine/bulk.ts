import { invalid } from '../errors.js';
import type { Kind } from '../kinds/kind.js';
import { withoutPaths } from '../mask/hidden-paths.js';
import { withValue } from '../mask/update-mask.js';
import { Fields } from '../plan/fields.js';
import { guardAt } from '../plan/plan-filter.js';
import { canonicalJson, isObject, roughBytes, type Json, type JsonObject } from '../value/json.js';
import { overlaps, parsePath, printPath, type Path } from '../value/path.js';
import { memberAt } from '../value/values-at.js';
import type { Access } from './access.js';
import { admit } from './admit.js';
import type { BulkWrites, Objects } from './api.js';
import { abortable, WITH_EACH, type BulkOptions } from './call-options.js';
import { checkUpdate } from './check-update.js';
import { checkOpen, kindFor, type Context } from './context.js';
import { objects, type Channel } from './objects.js';
import { attemptTransaction } from './transaction.js';
import type { RunTransaction } from './transactor.js';
import { writeMany } from './write-many.js';

const EDITS = ['set', 'add', 'remove'] as const;

interface Edit {
  readonly path: Path;
  /** The new value, from the one that is stored. */
  readonly apply: (stored: Json | undefined) => Json | undefined;
}

function listEdit(name: 'add' | 'remove', path: Path, elements: Json): Edit['apply'] {
  const field = `${name}.${printPath(path)}`;
  if (!Array.isArray(elements))
    throw invalid('INVALID_PARAMETER', `${field} must be a list of elements.`, { field });
  const given = new Map(elements.map((element) => [canonicalJson(element), element]));
  return (stored) => {
    const list = stored ?? [];
    if (!Array.isArray(list))
      throw invalid('INVALID_OBJECT', `${printPath(path)} is not a list in every object.`, {
        field,
      });
    if (name === 'remove')
      return stored && list.filter((element) => !given.has(canonicalJson(element)));
    const present = new Set(list.map(canonicalJson));
    return [
      ...list,
      ...[...given].filter(([json]) => !present.has(json)).map(([, element]) => element),
    ];
  };
}

function editsIn(given: Fields<(typeof EDITS)[number]>, { limits }: Context): Edit[] {
  const edits = EDITS.flatMap((name) => {
    if (!isObject(given.raw(name) ?? {}))
      throw given.wrong(name, 'an object with a value for each path');
    return Object.entries(admit(given.raw(name) ?? {}, limits)).map(([text, value]) => {
      const path = parsePath(text, name);
      return { name, path, apply: name === 'set' ? () => value : listEdit(name, path, value) };
    });
  });
  if (edits.length === 0)
    throw invalid('INVALID_PARAMETER', 'updateMany needs a path in set, add or remove.');
  if (edits.length > limits.listPaths) {
    const message = `updateMany has more than ${limits.listPaths} paths (limit listPaths).`;
    throw invalid('LIMIT_EXCEEDED', message);
  }
  const sets = edits.filter(({ name }) => name === 'set');
  const twice = sets.find((edit) =>
    edits.some((other) => other !== edit && overlaps(edit.path, other.path)),
  );
  if (!twice) return edits;
  const message = `set has ${printPath(twice.path)}, which overlaps another path of the same update.`;
  throw invalid('INVALID_PARAMETER', message, { field: 'set' });
}

/** The update of one object, as a body for the mask of the edits' paths. */
function bodyOf(edits: readonly Edit[], object: JsonObject): JsonObject {
  return edits.reduce<JsonObject>(
    (body, { path, apply }) => withValue(body, path, apply(memberAt(body, path))),
    object,
  );
}

/** `updateMany` and `deleteMany` in one namespace. Each object goes through `update` or `delete`. */
export function bulkWrites(
  context: Context,
  run: RunTransaction,
  access: Access,
  namespace: string,
): BulkWrites {
  function start(name: string, operation: 'update' | 'delete', options: unknown): Kind {
    checkOpen(context);
    abortable(options, ['signal']);
    const kind = kindFor(context, name, operation);
    access.check('write', kind, namespace);
    return kind;
  }

  async function each(
    kind: Kind,
    given: Fields<'filter'>,
    options: BulkOptions | undefined,
    write: (single: Objects, object: JsonObject) => Promise<JsonObject>,
    growth?: number,
  ): Promise<{ count: number }> {
    const matching = {
      kind,
      namespace,
      access,
      growth,
      signal: options?.signal,
      filter: guardAt(given, 'filter', context.limits),
    };
    const count = await writeMany(context, run, matching, async (writeSet, object) => {
      const channel: Channel = {
        run: (work) => work(writeSet),
        read: (...key) => writeSet.get(...key),
      };
      const written = await write(
        objects(context, channel, access, namespace),
        withoutPaths(object, access.hidden(kind)),
      );
      const more = options?.[WITH_EACH];
      if (more) await attemptTransaction(context, writeSet, (each) => more(each, written));
    });
    return { count };
  }

  return {
    async updateMany(name, request, options) {
      const kind = start(name, 'update', options);
      const given = new Fields(request, ['filter', ...EDITS], '', false);
      const edits = editsIn(given, context);
      const update_mask = edits.map(({ path }) => printPath(path)).join();
      // A wrong path is refused whatever the data.
      checkUpdate(kind, { uuid: 'any' }, { update_mask }, context.limits);
      const update = (single: Objects, object: JsonObject): Promise<JsonObject> =>
        single.update(name, bodyOf(edits, object), { update_mask });
      return each(kind, given, options, update, roughBytes([request.set, request.add]));
    },

    async deleteMany(name, request, options) {
      const kind = start(name, 'delete', options);
      const given = new Fields(request, ['filter'], '', false);
      return each(kind, given, options, (single, object) =>
        single.delete(name, object.uuid as string).then(() => object),
      );
    },
  };
}
