import type { JsonObject } from '../value/json.js';
import { ancestorsOf, inRange, namespaceOf, type NamespaceRange } from '../value/namespace.js';

/** The objects that a list may see, before any filter. */
export interface Scope {
  /** Namespaces whose objects are all in scope. */
  readonly ranges: readonly NamespaceRange[];
  /** Namespaces whose objects are in scope only with `propagate: true`. */
  readonly inherited: readonly string[];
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

export function inScope(scope: Scope | undefined, object: JsonObject): boolean {
  if (!scope) return true;
  const namespace = namespaceOf(object);
  if (covers(scope, namespace)) return true;
  return object.propagate === true && scope.inherited.some((name) => name === namespace);
}
