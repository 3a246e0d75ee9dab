// In the API `null` means absent. These rewrite a JSON Schema to say so.
import { isObject, member, type Json, type JsonObject } from '../value/json.js';

/** The keyword that lists the fields of an object that may not be `null`. */
export const NOT_NULL = 'x-not-null';

// prettier-ignore
const NESTED = [
  'items', 'prefixItems', 'additionalItems', 'unevaluatedItems', 'contains', 'additionalProperties',
  'unevaluatedProperties', 'allOf', 'anyOf', 'oneOf', 'then', 'else',
];
// prettier-ignore
const BY_NAME = [
  'properties', 'patternProperties', 'dependentSchemas', 'dependencies', '$defs', 'definitions',
];
/** These test an object. A `null` that passed for every optional field would pass any such test. */
const TESTS = ['if', 'not'];

/** The keywords that hold plain data. */
export const DATA = new Set(['const', 'default', 'enum', 'examples']);

export const mapValues = (
  object: JsonObject,
  change: (value: Json, key: string) => Json,
): JsonObject =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

/** Where a schema stands: the schema that its `#` means, and whether it is within a test. */
interface Place {
  readonly root: JsonObject;
  readonly testing: boolean;
  readonly targets: ReadonlySet<Json | undefined>;
}

const rootAt = (node: JsonObject, outer: JsonObject): JsonObject =>
  typeof node.$id === 'string' && !node.$id.startsWith('#') ? node : outer;

/** What a `$ref` can lead to, by a pointer or by a name. It is a schema under whatever keyword it stands. */
function targetsIn(node: Json, outer: JsonObject): (Json | undefined)[] {
  if (!isObject(node)) return listOf(node).flatMap((each) => targetsIn(each, outer));
  const root = rootAt(node, outer);
  const isNamed = [node.$id, node.$anchor, node.$dynamicAnchor].some(
    (id) => typeof id === 'string',
  );
  const within = targetsIn(Object.values(node), root);
  return [follow(node, root).at(-1)?.node, isNamed ? node : undefined, ...within].filter(isObject);
}

const topOf = (root: JsonObject): Place => ({
  root,
  testing: false,
  targets: new Set(targetsIn(root, root)),
});

/** A schema with `change` applied to it and to every schema in it, innermost first. */
function rewrite(node: Json, outer: Place, change: (node: JsonObject, place: Place) => Json): Json {
  if (Array.isArray(node)) return node.map((each) => rewrite(each, outer, change));
  if (!isObject(node)) return node;
  const place = { ...outer, root: rootAt(node, outer.root) };
  const inner = (value: Json): Json => rewrite(value, place, change);
  const inTargets = (value: Json): Json => {
    if (place.targets.has(value)) return inner(value);
    if (Array.isArray(value)) return value.map(inTargets);
    return isObject(value) ? mapValues(value, inTargets) : value;
  };
  const rewritten = mapValues(node, (value, keyword) => {
    if (TESTS.includes(keyword)) return rewrite(value, { ...place, testing: true }, change);
    if (BY_NAME.includes(keyword) && isObject(value)) return mapValues(value, inner);
    if (NESTED.includes(keyword)) return inner(value);
    return DATA.has(keyword) ? value : inTargets(value);
  });
  return change(rewritten, place);
}

/** The steps of a `$ref` that is a pointer into `root`, as written, and what each leads to. */
function follow({ $ref }: JsonObject, root: JsonObject): { step: string; node?: Json }[] {
  const [base, pointer = ''] = typeof $ref === 'string' ? $ref.split('#') : [];
  if ((base !== '' && base !== root.$id) || !pointer.startsWith('/')) return [];
  let node: Json | undefined = root;
  return pointer
    .split('/')
    .slice(1)
    .map((step) => {
      node = Array.isArray(node) ? node[Number(step)] : member(node, keyOf(step));
      return { step, node };
    });
}

const keyOf = (step: string): string =>
  decodeURIComponent(step).replaceAll('~1', '/').replaceAll('~0', '~');

const isOptional = (holder: Json | undefined, name: string): boolean =>
  !listOf(member(holder, 'required')).includes(name);

const REFUSING = [
  '$ref',
  '$dynamicRef',
  '$recursiveRef',
  'const',
  'not',
  'allOf',
  'anyOf',
  'oneOf',
];

/**
 * A schema that accepts `null` for each optional field, at any depth. Adding `null` to a field's type
 * reads best, but a `$ref` to the field would get it too, so an `exact` schema never does that.
 */
export function nullable(schema: JsonObject, exact = false): JsonObject {
  const isWrapped = (field: Json | undefined): boolean =>
    isObject(field) && (exact || REFUSING.some((key) => key in field));

  function orNull(field: Json): Json {
    if (isWrapped(field)) return { if: { type: 'null' }, else: field };
    if (!isObject(field)) return field;
    const { type, enum: values } = field;
    return {
      ...field,
      ...(type !== undefined && { type: [...new Set([type, 'null'].flat())] }),
      ...(Array.isArray(values) && { enum: [...new Set([...values, null])] }),
    };
  }

  /** A pointer through a field that gets wrapped needs one more step. */
  function repointed(node: JsonObject, root: JsonObject): JsonObject {
    const steps = follow(node, root);
    if (steps.length === 0) return node;
    const pointer = steps.map(({ step, node: field }, at) => {
      const holder = at < 2 ? root : steps[at - 2]!.node;
      const isField = steps[at - 1]?.step === 'properties' && member(holder, 'properties');
      return isField && isOptional(holder, keyOf(step)) && isWrapped(field) ? `${step}/else` : step;
    });
    return { ...node, $ref: `#/${pointer.join('/')}` };
  }

  return rewrite(schema, topOf(schema), (given, { root, testing }) => {
    const node = repointed(given, root);
    if (testing || !isObject(node.properties)) return node;
    const properties = mapValues(node.properties, (field, name) =>
      isOptional(node, name) ? orNull(field) : field,
    );
    return { ...node, properties };
  }) as JsonObject;
}

/** Whether a schema itself names `null` among its values. */
function namesNull(node: Json | undefined, root: JsonObject, seen = new Set<Json>()): boolean {
  if (!isObject(node) || seen.has(node)) return false;
  seen.add(node);
  if ([node.type].flat().includes('null') || node.nullable === true) return true;
  if (node.const === null || listOf(node.enum).includes(null)) return true;
  const branches = [node.anyOf, node.oneOf, node.allOf].flatMap(listOf);
  return [...branches, follow(node, root).at(-1)?.node].some((each) => namesNull(each, root, seen));
}

/** A schema in which `null` satisfies no requirement, unless the field's schema beside it names `null`. */
export function requiringValues(schema: JsonObject): JsonObject {
  return rewrite(schema, topOf(schema), (node, { root }) => {
    const requiring = (required: Json[]): JsonObject => {
      const names = required.filter((name) => !namesNull(member(node.properties, `${name}`), root));
      return { required, [NOT_NULL]: names };
    };
    const changed = { ...node, ...(Array.isArray(node.required) && requiring(node.required)) };
    for (const keyword of ['dependentRequired', 'dependencies']) {
      const dependents = node[keyword];
      if (!isObject(dependents)) continue;
      const conditions = Object.entries(dependents).flatMap(([name, needed]) =>
        Array.isArray(needed) ? [{ if: requiring([name]), then: requiring(needed) }] : [],
      );
      if (conditions.length > 0) changed.allOf = [...listOf(changed.allOf), ...conditions];
      changed[keyword] = mapValues(dependents, (needed) => (Array.isArray(needed) ? [] : needed));
    }
    return changed;
  }) as JsonObject;
}
