import { predicateOf, type Predicate } from '../filter/predicate.js';
import type { Filter } from '../filter/tree.js';
import type { JsonObject } from '../value/json.js';
import { ancestorsOf, inRange, namespaceOf, type NamespaceRange } from '../value/namespace.js';
import { instantOf } from '../value/time.js';

/** The objects that a list may see, before any filter. */
export interface Scope {
  /** Namespaces whose objects are all in scope. */
  readonly ranges: readonly NamespaceRange[];
  /** Namespaces whose objects are in scope only with `propagate: true`. */
  readonly inherited: readonly string[];
  /** What an object must also meet. The plan's filter repeats it, unless the executor has `wholeScope`. */
  readonly only?: Filter | undefined;
}

/** The time with which to evaluate `only`, which never reads the clock. */
export const NO_CLOCK = instantOf(new Date(0));

const keys = new WeakMap<Filter, string>();

/** A text that equal rules share. It is cached, since every query of a caller needs it. */
export function ruleKeyOf(rule: Filter): string {
  if (!keys.has(rule)) keys.set(rule, JSON.stringify(rule));
  return keys.get(rule)!;
}

/** A range as text: `a`, or `a.*` with its descendants. */
export const rangeText = ({ namespace, descendants }: NamespaceRange): string =>
  namespace + (descendants ? '.*' : '');

/** Names a scope, whatever the order of its parts. The key of its rule comes last. */
export function scopeKeyOf(scope: Scope | undefined): string {
  if (!scope) return '';
  const names = [
    ...scope.ranges.map(rangeText),
    ...scope.inherited.map((namespace) => `^${namespace}`),
  ];
  return `(${[...new Set(names)].sort().join()})${scope.only ? ruleKeyOf(scope.only) : ''}`;
}

/** The scope of a list in `namespace`, for a caller without limits. */
export function scopeOf(namespace: string, traverse: boolean, propagates: boolean): Scope {
  return {
    ranges: [{ namespace, descendants: traverse }],
    inherited: propagates ? ancestorsOf(namespace) : [],
  };
}

/** Whether all the objects of a namespace are in scope. */
export function covers(scope: Scope, namespace: unknown): boolean {
  return typeof namespace === 'string' && scope.ranges.some((range) => inRange(namespace, range));
}

const compiled = new WeakMap<Filter, Predicate>();

/** `inScope` is asked of every object, so a scope's rule is compiled once. */
function ruleOf(only: Filter): Predicate {
  if (!compiled.has(only)) compiled.set(only, predicateOf(only, NO_CLOCK));
  return compiled.get(only)!;
}

export function inScope(scope: Scope | undefined, object: JsonObject): boolean {
  if (!scope) return true;
  const namespace = namespaceOf(object);
  const placed =
    covers(scope, namespace) ||
    (object.propagate === true && scope.inherited.some((name) => name === namespace));
  return placed && (!scope.only || ruleOf(scope.only)(object));
}
