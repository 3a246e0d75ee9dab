// AuditLog and AuthenticationLog resources. If the catalogue lacks a kind, that log is not written.
import type { Engine, Transaction } from '../../engine/api.js';
import type { JsonObject } from '../../value/json.js';
import { DAY_MS } from '../../value/time.js';

/** A longer retention is treated as keeping logs for ever. */
const MAX_DAYS = 365_000;

/** One entry of the server's own log. It never holds a secret, a token or a query string. */
export type LogEntry =
  | {
      readonly event: 'request';
      readonly method: string;
      readonly path: string;
      readonly status: number;
      readonly ms: number;
      readonly caller?: string | undefined;
      readonly remote_address?: string | undefined;
      readonly reason?: string | undefined;
    }
  | {
      /** An attempt that names no known tenant, and so has no AuthenticationLog. */
      readonly event: 'sign_in';
      readonly success: boolean;
      readonly uri: string;
      readonly claims: readonly string[];
      readonly remote_address?: string | undefined;
    }
  | { readonly event: 'error'; readonly error: unknown };

export type Log = (entry: LogEntry) => void;

export interface SignInAttempt {
  readonly success: boolean;
  /** The route, without its query string. */
  readonly uri: string;
  readonly claims: readonly string[];
  readonly remoteAddress: string | undefined;
  /** The existing tenants that get an AuthenticationLog. If empty, the server's log gets the entry. */
  readonly namespaces: readonly string[];
}

export async function recordSignIn(
  engine: Engine,
  log: Log,
  attempt: SignInAttempt,
): Promise<void> {
  const { success, uri, claims, remoteAddress, namespaces } = attempt;
  const spec = { success, uri, claims, remote_address: remoteAddress ?? '' };
  if (namespaces.length === 0 || !engine.kinds.find('AuthenticationLog')) {
    return log({ event: 'sign_in', ...spec });
  }
  const body = { meta: { name: success ? 'Sign-in' : 'Failed sign-in' }, spec };
  await engine.transaction(async ({ system }) => {
    for (const namespace of namespaces) await system.create('AuthenticationLog', namespace, body);
  });
}

export interface AuditedWrite {
  readonly operation: 'CREATE' | 'UPDATE' | 'DELETE';
  readonly kind: string;
  readonly namespace: string;
  readonly uuid: string;
  readonly claims: readonly string[];
  readonly remoteAddress: string | undefined;
}

export async function recordWrite(
  engine: Engine,
  transaction: Transaction,
  { operation, kind, namespace, uuid, claims, remoteAddress }: AuditedWrite,
): Promise<void> {
  if (!engine.kinds.find('AuditLog')) return;
  await transaction.system.create('AuditLog', namespace, {
    meta: { name: `${kind} ${operation.toLowerCase()}d` },
    spec: {
      operation: `OPERATION_${operation}`,
      message_kind: kind,
      message_uuid: uuid,
      claims,
      remote_address: remoteAddress ?? '',
    },
  });
}

/** Deletes the logs of both kinds that are more than `days` old, a page at a time. */
async function deleteOldLogs(engine: Engine, days: number): Promise<void> {
  const oldest = new Date(engine.now().getTime() - days * DAY_MS).toISOString();
  const parameters = { filter: `meta.create_time < date(${oldest})`, mask: 'uuid', page_size: 500 };
  for (const kind of ['AuditLog', 'AuthenticationLog']) {
    if (!engine.kinds.find(kind)) continue;
    for (;;) {
      const { list } = await engine.everywhere().list(kind, parameters);
      const logs: JsonObject[] = list!.objects;
      if (logs.length === 0) break;
      await engine.transaction(async ({ system }) => {
        for (const { uuid } of logs) await system.delete(kind, uuid as string);
      });
      await new Promise(setImmediate);
    }
  }
}

/**
 * Gives a function to call often, which starts a sweep of old logs once an hour. A timer would need
 * closing, and would not run in a host that freezes between requests.
 */
export function logSweeper(engine: Engine, days: number, log: Log): () => void {
  let due = days < MAX_DAYS ? 0 : Infinity;
  return () => {
    if (due === Infinity || engine.now().getTime() < due) return;
    due = Infinity;
    void deleteOldLogs(engine, days)
      .catch((error: unknown) => log({ event: 'error', error }))
      .finally(() => (due = engine.now().getTime() + DAY_MS / 24));
  };
}
