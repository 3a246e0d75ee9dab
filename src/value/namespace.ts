import { isObject, own, type JsonObject } from './json.js';

const NAME = /^[A-Za-z0-9_-]+(?:\.[A-Za-z0-9_-]+)*$/;

/** A namespace alone, or with everything below it. */
export interface NamespaceRange {
  readonly namespace: string;
  readonly descendants: boolean;
}

export function isNamespace(name: unknown): name is string {
  return typeof name === 'string' && NAME.test(name);
}

/** Whether `name` is in the range: `a.b` holds `a.b.c`, never `a.bc`. */
export function inRange(name: string, { namespace, descendants }: NamespaceRange): boolean {
  if (name === namespace) return true;
  return descendants && name[namespace.length] === '.' && name.startsWith(namespace);
}

/** A namespace's root. */
export const tenantOf = (namespace: string): string => namespace.split('.', 1)[0]!;

/** The namespaces above `name`, root first. */
export function ancestorsOf(name: string): string[] {
  const segments = name.split('.');
  return segments.slice(1).map((_, last) => segments.slice(0, last + 1).join('.'));
}

/** The namespace that an object says it is in. */
export function namespaceOf(object: JsonObject): string | undefined {
  const tenant = own(object, 'tenant_meta');
  const name = isObject(tenant) ? own(tenant, 'namespace') : undefined;
  return typeof name === 'string' ? name : undefined;
}
