import { Code, invalid, textOfError, TrommelError } from '../errors.js';
import type { Kind } from '../kinds/kind.js';
import { Pace } from '../pace.js';
import { IN_BATCHES, TextRows, type BatchedRows } from '../json/text-rows.js';
import { LineWriter } from '../storage/line-writer.js';
import { commitInParts } from '../storage/batches.js';
import type { JsonObject } from '../value/json.js';
import { shown } from '../wording.js';
import { BatchMaker, type LoadBatch, type LoadRow } from './load-batch.js';
import type { LoadOptions } from './api.js';
import { abortable } from './call-options.js';
import type { Context } from './context.js';
import { changesOf, updateClaims } from './unique-keys.js';
import type { WriteSet } from './write-set.js';
import { checkNamespace } from './names.js';
import { adoptNamespaceRecord, isNamespaceKind, markNamespaceUsed } from './namespaces.js';
import type { RunTransaction } from './transactor.js';
import { hasFixedPlace, putObject, secretsOf, withSecrets } from './write-only.js';

/** How many rows are processed between checks of the clock. */
const STRIDE = 64;
const GATHERED_ROWS = 256;
/** UTF-8 cannot encode a lone surrogate, so a row that has one is parsed instead of kept as text. */
const LONE_SURROGATE = /\p{Cs}/u;

/** Rows that were given as strings, gathered to be checked together. */
class TextBuffer {
  readonly #lines = new LineWriter();
  #extents: number[] = [];

  /** Returns whether the buffer is now full. */
  add(text: string): boolean {
    this.#extents.push(this.#lines.length, this.#lines.writeText(text).length);
    this.#lines.endLine();
    return this.#extents.length >= 2 * GATHERED_ROWS || this.#lines.full;
  }

  get isEmpty(): boolean {
    return this.#extents.length === 0;
  }

  take(): TextRows {
    const rows = new TextRows(this.#lines.take());
    rows.extents.push(...this.#extents.splice(0));
    return rows;
  }
}

async function write(
  context: Context,
  writeSet: WriteSet,
  kind: Kind,
  rows: readonly LoadRow[],
  namespaces: Iterable<string>,
): Promise<void> {
  const [named, hasSecrets] = [isNamespaceKind(context, kind.kind), kind.writeOnly.length > 0];
  const changes = kind.unique ? await changesOf(writeSet, kind, rows as JsonObject[]) : [];
  for (const row of rows) {
    if (Array.isArray(row)) {
      writeSet.putText(kind.kind, ...row);
      continue;
    }
    if (named) await adoptNamespaceRecord(context, writeSet, kind.kind, row);
    if (hasSecrets) {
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
  const defaultNamespace = checkNamespace(given.raw('namespace') ?? 'default');
  checkIterable(rows);
  const pace = new Pace(options?.signal);
  const maker = new BatchMaker(context, kind, defaultNamespace);
  const gathered = new TextBuffer();
  let stored = 0;
  let taken = 0;
  let committing: Promise<void> | undefined;

  /** Counts a row. Returns whether it is time to commit or to yield. */
  const counted = (): boolean => ++taken % STRIDE === 0 || maker.batch.full;

  /** Adds a row. Gives a promise if there is more to do before the next. */
  function add(row: unknown): Promise<void> | undefined {
    if (typeof row === 'string' && maker.passesText && !LONE_SURROGATE.test(row)) {
      return gathered.add(row) ? addGathered() : undefined;
    }
    if (!gathered.isEmpty) return addGathered().then(() => add(row));
    maker.add(row);
    return counted() ? pause() : undefined;
  }

  async function addGathered(): Promise<void> {
    if (!gathered.isEmpty) await addTexts(gathered.take());
  }

  async function addTexts(texts: TextRows): Promise<void> {
    const heads = maker.check(texts);
    for (let row = 0; row < texts.length; row++) {
      maker.addText(texts, row, heads[row]);
      if (counted()) await pause();
    }
  }

  async function addAll(some: Iterable<unknown>): Promise<void> {
    // `for await` would spend a promise on every row of an array or a generator.
    for (const row of some) {
      const more = add(row);
      if (more) await more;
    }
  }

  async function addEvery(): Promise<void> {
    if (IN_BATCHES in rows) {
      for await (const some of (rows as BatchedRows)[IN_BATCHES]()) {
        await (some instanceof TextRows ? addTexts(some) : addAll(some));
        await pace.rest();
      }
    } else if (Symbol.asyncIterator in rows) {
      for await (const row of rows) {
        const more = pace.signal?.aborted ? pace.rest() : add(row);
        if (more) await more;
      }
    } else await addAll(rows);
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
    committing = commit(maker.take());
    // Its failure is reported where it is next awaited.
    committing.catch(() => undefined);
  }

  async function pause(): Promise<void> {
    await pace.rest();
    if (maker.batch.full) await send();
  }

  try {
    // If the iterable fails, the rows that it gave before are checked and counted first.
    await addEvery().finally(addGathered);
    await pace.rest();
    if (maker.batch.rows.length > 0) await send();
  } catch (error) {
    // A failed commit happened earlier, so it is reported first.
    await committing;
    throw failure(error, `Row ${taken + 1}`, taken + 1, stored);
  }
  await committing;
  return stored;
}
