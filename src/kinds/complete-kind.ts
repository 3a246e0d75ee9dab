import { invalid } from '../errors.js';
import { Fields } from '../plan/fields.js';
import { copy, isObject } from '../value/json.js';
import { overlaps, parsePath, printPath } from '../value/path.js';
import { shown } from '../wording.js';
import { givenSchema } from './given-schema.js';
import { isNeverHidden, type Kind, type KindDefinition, type Operation } from './kind.js';
import { defaultPath, plural } from './names.js';

const MEMBERS = [
  'kind',
  'path',
  'listType',
  'operations',
  'context',
  'propagates',
  'schema',
  'listPaths',
  'orders',
  'writeOnly',
  'singleton',
  'publicIn',
  'joinKeys',
  'unique',
] as const;
type Definition = Fields<(typeof MEMBERS)[number]>;

const OPERATIONS: readonly Operation[] = ['list', 'get', 'create', 'update', 'delete'];

/** Private collections start with `_`, so no kind may. */
const NAME = /^[A-Za-z][A-Za-z0-9_]*$/;
const SEGMENT = /^[A-Za-z0-9][A-Za-z0-9_-]*$/;

/** The store contract promises no more, since a database limits the indexes of a collection. */
const MAX_JOIN_KEYS = 4;

const isTexts = (value: unknown): value is string[] =>
  Array.isArray(value) && value.every((item) => typeof item === 'string');

function pathsOf(given: Definition, name: 'listPaths' | 'writeOnly' | 'joinKeys'): string[] {
  const paths = given.raw(name) ?? [];
  if (!isTexts(paths)) throw given.wrong(name, 'a list of paths');
  for (const path of paths) parsePath(path, given.field(name));
  return [...paths];
}

function writeOnlyOf(given: Definition): string[] {
  const paths = pathsOf(given, 'writeOnly');
  const needed = paths.find((path) => isNeverHidden(parsePath(path)));
  if (needed === undefined) return paths;
  const message = `${shown(needed)} cannot be write-only: the engine reads it.`;
  throw invalid('INVALID_KIND', message, { field: given.field('writeOnly') });
}

function uniqueOf(given: Definition): Kind['unique'] {
  const keys = given.raw('unique');
  if (keys === undefined) return undefined;
  if (!Array.isArray(keys) || !keys.every((key) => isTexts(key) && key.length > 0)) {
    throw given.wrong('unique', "a list of lists of paths, such as [['spec.email']]");
  }
  const secrets = pathsOf(given, 'writeOnly').map((path) => parsePath(path));
  return (keys as string[][]).map((key) => {
    const paths = key.map((path) => parsePath(path, given.field('unique')));
    if (paths.some((path) => secrets.some((secret) => overlaps(path, secret)))) {
      throw given.wrong('unique', 'paths that are not write-only');
    }
    return paths.map(printPath);
  });
}

function joinKeysOf(given: Definition): Kind['joinKeys'] {
  if (given.raw('joinKeys') === undefined) return undefined;
  const paths = pathsOf(given, 'joinKeys');
  if (paths.length <= MAX_JOIN_KEYS) return paths;
  throw given.wrong('joinKeys', `a list of at most ${MAX_JOIN_KEYS} paths`);
}

function schemaOf(given: Definition): Kind['schema'] {
  const schema = given.raw('schema');
  if (schema === undefined) return undefined;
  const checked = givenSchema(schema, given.field('schema'));
  if (checked) return checked;
  throw given.wrong('schema', 'a JSON Schema object or a Standard Schema');
}

function ordersOf(given: Definition): Kind['orders'] {
  const orders = given.raw('orders') ?? {};
  if (!isObject(orders) || !Object.values(orders).every(isTexts)) {
    throw given.wrong('orders', 'an object with a list of texts for each path');
  }
  for (const path of Object.keys(orders)) parsePath(path, given.field('orders'));
  return copy(orders) as Kind['orders'];
}

function operationsOf(given: Definition): readonly Operation[] {
  const operations = given.raw('operations') ?? OPERATIONS;
  if (isTexts(operations) && operations.every((name) => OPERATIONS.includes(name as Operation))) {
    return [...operations] as Operation[];
  }
  throw given.wrong('operations', `a list of some of ${OPERATIONS.join(', ')}`);
}

/** Checks a kind's definition and fills in its defaults. `at` names it in errors. */
export function completeKind(definition: KindDefinition, at: string): Kind {
  const given: Definition = new Fields(definition, MEMBERS, at, false);
  const kind = given.text('kind') ?? '';
  if (!NAME.test(kind)) throw given.wrong('kind', 'a letter followed by letters, digits and _');
  const path = given.text('path') ?? defaultPath(kind);
  if (!SEGMENT.test(path)) throw given.wrong('path', 'one URL segment of letters, digits, - and _');
  return Object.freeze({
    kind,
    path,
    listType: given.text('listType') ?? `List${plural(kind)}Response`,
    operations: operationsOf(given),
    context: given.flag('context') ?? false,
    propagates: given.flag('propagates') ?? false,
    schema: schemaOf(given),
    listPaths: [...new Set(['meta.tags', ...pathsOf(given, 'listPaths')])],
    orders: ordersOf(given),
    writeOnly: writeOnlyOf(given),
    singleton: given.text('singleton'),
    publicIn: given.text('publicIn'),
    joinKeys: joinKeysOf(given),
    unique: uniqueOf(given),
  });
}
