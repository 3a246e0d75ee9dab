import { createEngine } from 'trommel';
import { memory } from 'trommel/memory';
import { expect } from 'vitest';

export const NOW = '2025-03-01T12:00:00.000Z';
export const MAIN = { type: 'CONTEXT_TYPE_MAIN', id: 'default' };

/** A body that every kind but Policy accepts. */
export const body = (name = 'x', spec = {}) => ({ meta: { name }, spec, context: MAIN });
export const row = (uuid, namespace, more) => ({ uuid, tenant_meta: { namespace }, ...more });

/** An engine whose clock stands at NOW until `clock.time` is changed. */
export async function setUp(options) {
  const clock = { time: NOW };
  const storage = options?.storage ?? memory();
  const engine = await createEngine({ now: () => new Date(clock.time), ...options, storage });
  return { engine, clock, storage, acme: engine.namespace('acme') };
}

export async function all(reads, kind, parameters) {
  const objects = [];
  for await (const object of reads.iterate(kind, parameters)) objects.push(object);
  return objects;
}

export const uuidsOf = (objects) => objects.map(({ uuid }) => uuid);

/** The error of a call that must fail. */
export function refusal(promise) {
  return promise.then(
    (result) => expect.unreachable(`It succeeded: ${JSON.stringify(result)}`),
    (error) => error,
  );
}

/** The paths that a refused write names, sorted. */
export async function wrongFields(promise) {
  const error = await refusal(promise);
  expect(error).toMatchObject({ code: 3, reason: 'INVALID_OBJECT' });
  for (const { field } of error.violations) expect(error.message).toContain(field);
  return error.violations.map(({ field }) => field).sort();
}

/** Every record of a memory store, private ones included. */
export function contents(storage) {
  const records = (name) => [...storage.scan(name)].flat().map(({ key, value }) => [key, value]);
  const names = storage.collections();
  return structuredClone(Object.fromEntries(names.map((n) => [n, Object.fromEntries(records(n))])));
}

/** The full names of all Tenant and Namespace records. */
export async function namespaceNames(engine) {
  const tenants = await all(engine.everywhere(), 'Tenant');
  const namespaces = await all(engine.everywhere(), 'Namespace');
  return [...tenants.map((t) => t.meta.name), ...namespaces.map((n) => n.spec.full_name)].sort();
}

/** A store on which `beforeCommit(writes)`, if set, runs ahead of each commit. */
export function hooked(inner = memory()) {
  const store = {
    ...inner,
    beforeCommit: undefined,
    async commit(writes) {
      await store.beforeCommit?.(writes);
      return inner.commit(writes);
    },
  };
  return store;
}
