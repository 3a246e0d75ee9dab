import { Code, invalid, textOfError, TrommelError } from '../errors.js';
import type { Kind } from '../kinds/kind.js';
import { Pace } from '../pace.js';
import { BATCH_BYTES, commitInParts } from '../storage/batches.js';
import { isObject, type JsonObject } from '../value/json.js';
import { namespaceOf } from '../value/namespace.js';
import { shown } from '../wording.js';
import { Admission } from './admit.js';
import type { LoadOptions } from './api.js';
import { abortable } from './call-options.js';
import type { Context } from './context.js';
import { changesOf, updateClaims } from './unique-keys.js';
import type { WriteSet } from './write-set.js';
import { checkKey, checkNamespace, isUsableNamespace } from './names.js';
import { adoptNamespaceRecord, isNamespaceKind, markNamespaceUsed } from './namespaces.js';
import type { RunTransaction } from './transactor.js';
import { hasFixedPlace, putObject, secretsOf, withSecrets } from './write-only.js';

/** Few enough that a batch is garbage before it leaves the young generation of the heap. */
const BATCH_ROWS = 2048;
/** How many rows are processed between checks of the clock. */
const STRIDE = 64;

const isAbsent = (value: unknown): boolean => value === undefined || value === null || value === '';

/** A whole object or, for a store that keeps text, its uuid and its JSON. */
type LoadRow = JsonObject | [uuid: string, json: string];

/** The rows of one commit. */
class LoadBatch {
  readonly rows: LoadRow[] = [];
  readonly namespaces = new Set<string>();
  bytes = 0;

  get full(): boolean {
    return this.rows.length >= BATCH_ROWS || this.bytes >= BATCH_BYTES;
  }
}

/** Where a row goes that names no namespace. A Tenant's record lives in its own. */
function homeOf(context: Context, kind: Kind, row: JsonObject, usual: string): string {
  const tenant = kind.kind === 'Tenant' && isNamespaceKind(context, kind.kind);
  const name = tenant && isObject(row.meta) ? row.meta.name : undefined;
  return isUsableNamespace(name) && !name.includes('.') ? name : usual;
}

/** Gives a row the uuid and the namespace that it lacks. */
function complete(context: Context, kind: Kind, row: JsonObject, usual: string): JsonObject {
  const tenant = row.tenant_meta ?? {};
  if (!isObject(tenant)) {
    const message = `tenant_meta must be an object, not ${shown(tenant)}.`;
    throw invalid('INVALID_OBJECT', message, { field: 'tenant_meta' });
  }
  if (isAbsent(row.uuid)) row.uuid = context.newUuid(context.now());
  else checkKey(row.uuid);
  if (isAbsent(tenant.namespace)) {
    row.tenant_meta = { ...tenant, namespace: homeOf(context, kind, row, usual) };
  }
  return row;
}

async function write(
  context: Context,
  writeSet: WriteSet,
  kind: Kind,
  rows: readonly LoadRow[],
  namespaces: Iterable<string>,
): Promise<void> {
  const [named, secretive] = [isNamespaceKind(context, kind.kind), kind.writeOnly.length > 0];
  const changes = kind.unique ? await changesOf(writeSet, kind, rows as JsonObject[]) : [];
  for (const row of rows) {
    if (Array.isArray(row)) {
      writeSet.putJson(kind.kind, ...row);
      continue;
    }
    if (named) await adoptNamespaceRecord(context, writeSet, kind.kind, row);
    if (secretive) {
      // An export holds no write-only values, so loading it again must not erase them.
      const kept = (await secretsOf(writeSet, kind, row.uuid as string)).filter(hasFixedPlace);
      putObject(writeSet, kind, withSecrets(row, kept));
    } else writeSet.put(kind.kind, row.uuid as string, row);
  }
  await updateClaims(writeSet, kind, changes);
  for (const namespace of namespaces) await markNamespaceUsed(context, writeSet, namespace);
}

/** The failure of a load: its cause, the row at fault, and how many rows were stored before it. */
function failure(cause: unknown, where: string, row: number, stored: number): TrommelError {
  const known = cause instanceof TrommelError ? cause : undefined;
  const why = textOfError(cause).replace(/\.?$/, '.');
  const message = `${where}: ${why} ${stored} ${stored === 1 ? 'row was' : 'rows were'} stored.`;
  const { code = Code.ABORTED, reason = 'LOAD_INTERRUPTED' } = known ?? {};
  const details = { field: known?.field, position: known?.position, violations: known?.violations };
  const error = new TrommelError(code, reason, message, { ...details, cause });
  return Object.assign(error, { row, stored });
}

function checkIterable(rows: unknown): void {
  if (
    typeof rows === 'object' &&
    rows &&
    (Symbol.iterator in rows || Symbol.asyncIterator in rows)
  ) {
    return;
  }
  const message = `rows must be a list or another iterable of objects, not ${shown(rows)}.`;
  throw invalid('INVALID_PARAMETER', message, { field: 'rows' });
}

/** Stores exported rows as they are, a batch to a commit. Gives how many were stored. */
export async function load(
  context: Context,
  run: RunTransaction,
  name: string,
  rows: Iterable<unknown> | AsyncIterable<unknown>,
  options: LoadOptions | undefined,
): Promise<number> {
  const kind = context.kinds.get(name);
  const given = abortable(options, ['namespace', 'signal', 'onProgress']);
  if (typeof (options?.onProgress ?? (() => {})) !== 'function') {
    throw given.wrong('onProgress', 'a function');
  }
  const usual = checkNamespace(given.raw('namespace') ?? 'default');
  checkIterable(rows);
  const pace = new Pace(options?.signal);
  const admission = new Admission(context.limits);
  // Serialising a row at once isolates it from the caller, and costs less than a copy.
  const plain = !isNamespaceKind(context, kind.kind) && kind.writeOnly.length === 0 && !kind.unique;
  const asJson = plain && context.database.takesJson;
  let batch = new LoadBatch();
  let stored = 0;
  let taken = 0;
  let committing: Promise<void> | undefined;

  /** Adds a row. Returns whether it is time to commit or to yield. */
  function add(next: unknown): boolean {
    const row = complete(context, kind, admission.row(next, asJson), usual);
    const namespace = namespaceOf(row);
    if (namespace === undefined || !batch.namespaces.has(namespace)) {
      const named = (row.tenant_meta as JsonObject).namespace;
      batch.namespaces.add(checkNamespace(named, 'tenant_meta.namespace'));
    }
    batch.bytes += admission.units;
    batch.rows.push(asJson ? [row.uuid as string, JSON.stringify(row)] : row);
    return ++taken % STRIDE === 0 || batch.full;
  }

  const commit = (sent: LoadBatch): Promise<void> =>
    commitInParts(sent.rows, async (part) => {
      try {
        await run((writeSet) => write(context, writeSet, kind, part, sent.namespaces));
      } catch (error) {
        throw failure(error, `Rows ${stored + 1} to ${stored + part.length}`, stored + 1, stored);
      }
      stored += part.length;
      options?.onProgress?.(stored);
    });

  /** One commit is under way while the next batch fills, since some stores write on another thread. */
  async function send(): Promise<void> {
    await committing;
    committing = commit(batch);
    // Its failure is reported where it is next awaited.
    committing.catch(() => undefined);
    batch = new LoadBatch();
  }

  async function pause(): Promise<void> {
    await pace.rest();
    if (batch.full) await send();
  }

  try {
    // `for await` would spend a promise on every row of an array or a generator.
    if (Symbol.asyncIterator in rows) {
      for await (const row of rows) if (add(row) || pace.signal?.aborted) await pause();
    } else for (const row of rows) if (add(row)) await pause();
    await pace.rest();
    if (batch.rows.length > 0) await send();
  } catch (error) {
    // A failed commit happened earlier, so it is reported first.
    await committing;
    throw failure(error, `Row ${taken + 1}`, taken + 1, stored);
  }
  await committing;
  return stored;
}
