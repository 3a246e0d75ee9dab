// The form of an object: what each of its paths reaches, with every list flattened, so that
// MongoDB's own rules for matching, sorting and grouping give Trommel's answers.
import type { Document } from 'mongodb';
import { invalid } from '../../src/errors.js';
import {
  isEmptyObject,
  isObject,
  own,
  put,
  type Json,
  type JsonObject,
  type Scalar,
} from '../../src/value/json.js';
import { isDouble } from '../../src/value/number.js';
import { Band, sortKey } from '../../src/value/order.js';
import { timeNs } from '../../src/value/time.js';
import { DEEPEST, keyOf, nameOf, Part } from './fields.js';
import { NotPushable } from './placements.js';
import { booleanKey, decimal, originalScalar, storedScalar, timeKey } from './scalars.js';

type PartNames = Readonly<Record<Part, string>>;

const NO_ORDER: readonly string[] = [];
const MOST_NAMES = 4096;
const known = new Map<string, PartNames>();

/** Objects repeat their keys, so each key's names are built once. */
function namesOf(key: string): PartNames {
  let names = known.get(key);
  if (!names) {
    const name = nameOf(key);
    names = Object.fromEntries(
      Object.entries(Part).map(([part, end]) => [part, name + end]),
    ) as PartNames;
    if (known.size === MOST_NAMES) known.clear();
    if (key.length < 100) known.set(key, names);
  }
  return names;
}

const isScalar = (value: Json): value is Scalar => typeof value !== 'object';

/** The sort key of a scalar that is not its own key, and the part that holds it. */
export function specialKey(value: Scalar): [part: Part, key: unknown] | undefined {
  const { band, rough } = sortKey(value, NO_ORDER);
  if (band === Band.BOOLEAN) return ['keys', booleanKey(value as boolean)];
  if (typeof value !== 'string' || band === Band.TEXT) return undefined;
  if (band === Band.NUMBER) return ['numbers', isDouble(value) ? rough : decimal(BigInt(value))];
  return ['times', timeKey({ ms: rough, ns: timeNs(value) })];
}

function addScalars(form: Document, names: PartNames, scalars: Scalar[], whole: boolean): void {
  const stored = scalars.map(storedScalar);
  form[names.scalars] = whole ? stored : [...stored, null];
  const special = scalars.map(specialKey);
  if (!special.some(Boolean)) return;
  form[names.keys] = special.map((found, i) => found?.[1] ?? stored[i]);
  for (const part of ['times', 'numbers'] as const) {
    const keys = special.flatMap((found) => (found?.[0] === part ? [found[1]] : []));
    if (keys.length > 0) form[names[part]] = keys;
  }
  const untimed = stored.filter((one, i) => typeof one === 'string' && special[i]?.[0] !== 'times');
  if (form[names.times] && untimed.length > 0) form[names.untimed] = untimed;
}

function checkDepth(depth: number): void {
  if (depth <= DEEPEST) return;
  throw invalid('LIMIT_EXCEEDED', `MongoDB cannot store maps nested more than ${DEEPEST} deep.`);
}

/** Describes everything that a key reaches inside lists. */
function addReached(form: Document, names: PartNames, values: Json[], depth: number): void {
  const reached = (values as unknown[]).flat(Infinity) as Json[];
  const scalars = reached.filter(isScalar);
  const maps = reached.filter(isObject);
  if (scalars.length + maps.length > 0) addScalars(form, names, scalars, maps.length === 0);
  const members = new Map<string, Json[]>();
  for (const map of maps) {
    for (const [key, value] of Object.entries(map)) {
      if (!members.get(key)?.push(value)) members.set(key, [value]);
    }
  }
  if (members.size === 0) return;
  checkDepth(depth + 1);
  const inner: Document = (form[names.members] = {});
  for (const [key, all] of members) addReached(inner, namesOf(key), all, depth + 1);
}

/**
 * Adds the members of a map that lies in no list. Gives whether the map can be read back from them,
 * in which case equal maps have equal forms.
 */
export function addMembers(form: Document, map: JsonObject, depth = 1): boolean {
  checkDepth(depth);
  let faithful = true;
  for (const key of Object.keys(map).sort()) {
    const value = map[key]!;
    const names = namesOf(key);
    if (isScalar(value)) {
      form[names.scalars] = storedScalar(value);
      const special = specialKey(value);
      if (special) form[names[special[0]]] = special[1];
    } else if (value === null || (Array.isArray(value) ? !value.length : isEmptyObject(value))) {
      form[names.blank] = JSON.stringify(value);
    } else if (!Array.isArray(value)) {
      if (addMembers((form[names.members] = {}), value, depth + 1)) continue;
      form[names.scalars] = [null];
      faithful = false;
    } else if (value.every(isScalar)) addScalars(form, names, value, true);
    else {
      addReached(form, names, value, depth);
      const scalars = (own(form, names.scalars) ?? []) as Json[];
      if (scalars.at(-1) !== null) form[names.scalars] = [...scalars, null];
      faithful = false;
    }
  }
  return faithful;
}

/** The refusal to use a part that does not tell the whole value. */
export function unfaithful(): NotPushable {
  return new NotPushable('A value holds a list of maps, lists or nulls, or is a map in a list.');
}

/** The value that a `scalars` or `members` part stands for. */
export function valueOf(part: unknown): Json {
  if (part === null) throw unfaithful();
  if (Array.isArray(part)) return part.map(valueOf);
  if (!isObject(part)) return originalScalar(part as Scalar);
  const map: JsonObject = {};
  for (const [field, inner] of Object.entries(part)) {
    const [, name = '', end] = /^([\w%-]+)(.?)$/.exec(field)!;
    if (end === Part.blank) put(map, keyOf(name), JSON.parse(inner as string) as Json);
    else if (end === Part.scalars || end === Part.members) put(map, keyOf(name), valueOf(inner));
  }
  return map;
}
