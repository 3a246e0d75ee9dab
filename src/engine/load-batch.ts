import { DEEPEST_SHREDDED, FEWEST_SHREDDED, Shredder } from '../json/shredder.js';
import { countUp } from '../arrays/count-up.js';
import { Byte } from '../json/bytes.js';
import { HEAD_PATHS, type Heads, type TextRows } from '../json/text-rows.js';
import type { Kind } from '../kinds/kind.js';
import { invalid } from '../errors.js';
import { pastLimit } from '../limits.js';
import { BATCH_BYTES } from '../storage/batches.js';
import { BlockWriter, type TextRow } from '../storage/text-row.js';
import { isObject, type JsonObject } from '../value/json.js';
import { namespaceOf } from '../value/namespace.js';
import { shown } from '../wording.js';
import { Admission } from './admit.js';
import type { Context } from './context.js';
import { checkKey, checkNamespace, isUsableNamespace } from './names.js';
import { isNamespaceKind } from './namespaces.js';
import { RowEnding } from './row-ending.js';

/** Few enough that a batch is garbage before it leaves the young generation of the heap. */
const BATCH_ROWS = 2048;

const isAbsent = (value: unknown): boolean => value === undefined || value === null || value === '';

/** A whole object or, for a store that keeps text, its uuid and its JSON. */
export type LoadRow = JsonObject | [uuid: string, text: string | TextRow];

/** The rows of one commit. */
export class LoadBatch {
  readonly rows: LoadRow[] = [];
  readonly namespaces = new Set<string>();
  bytes = 0;

  get full(): boolean {
    return this.rows.length >= BATCH_ROWS || this.bytes >= BATCH_BYTES;
  }
}

/** The namespace of a row that names none. A Tenant goes in the namespace that it stands for. */
function homeOf(context: Context, kind: Kind, row: JsonObject, defaultNamespace: string): string {
  const tenant = kind.kind === 'Tenant' && isNamespaceKind(context, kind.kind);
  const name = tenant && isObject(row.meta) ? row.meta.name : undefined;
  return isUsableNamespace(name) && !name.includes('.') ? name : defaultNamespace;
}

/** Gives a row the uuid and the namespace that it lacks. */
function complete(
  context: Context,
  kind: Kind,
  row: JsonObject,
  defaultNamespace: string,
): JsonObject {
  const tenant = row.tenant_meta ?? {};
  if (!isObject(tenant)) {
    const message = `tenant_meta must be an object, not ${shown(tenant)}.`;
    throw invalid('INVALID_OBJECT', message, { field: 'tenant_meta' });
  }
  if (isAbsent(row.uuid)) row.uuid = context.newUuid(context.now());
  else if (checkKey(row.uuid).length > context.limits.uuidLength) {
    throw pastLimit(context.limits, 'uuidLength', { field: 'uuid' });
  }
  if (isAbsent(tenant.namespace)) {
    row.tenant_meta = { ...tenant, namespace: homeOf(context, kind, row, defaultNamespace) };
  }
  return row;
}

/** Checks and completes the rows of a load, and gathers them in batches. */
export class BatchMaker {
  batch = new LoadBatch();
  /** Whether rows that come as text are stored as text. */
  readonly passesText: boolean;
  readonly #admission: Admission;
  /** Serialising a row at once isolates it from the caller, and costs less than a copy. */
  readonly #asJson: boolean;
  readonly #block = new BlockWriter();
  /** By what a row lacks: nothing, its uuid, its namespace, or both. */
  readonly #endings: readonly RowEnding[];
  #shredder: Shredder | undefined;
  #now: Date | undefined;

  constructor(
    readonly context: Context,
    readonly kind: Kind,
    /** The namespace of rows that name none. */
    readonly defaultNamespace: string,
  ) {
    const { database, limits } = context;
    const plain =
      !isNamespaceKind(context, kind.kind) && kind.writeOnly.length === 0 && !kind.unique;
    this.#endings = [undefined, defaultNamespace].flatMap((namespace) =>
      [false, true].map((addsUuid) => new RowEnding(addsUuid, namespace)),
    );
    this.#admission = new Admission(limits);
    this.#asJson = plain && database.takesJson;
    this.passesText = plain && (database.takesJson || database.holdsText);
  }

  /** Ends the batch, and begins the next. */
  take(): LoadBatch {
    const { batch } = this;
    this.#block.seal(batch.namespaces.size === 1 ? [...batch.namespaces][0] : undefined);
    this.batch = new LoadBatch();
    return batch;
  }

  /** Adds an object, or parses and adds a text. */
  add(given: unknown): void {
    const row = complete(
      this.context,
      this.kind,
      this.#admission.row(given, this.#asJson),
      this.defaultNamespace,
    );
    this.#use((row.tenant_meta as JsonObject).namespace);
    const { units } = this.#admission;
    const uuid = row.uuid as string;
    if (this.#asJson) this.#push([uuid, JSON.stringify(row)], units);
    else if (!this.passesText || typeof given !== 'string') this.#push(row, units);
    else this.#push([uuid, this.#block.writeText(JSON.stringify(row)).endRow()], units);
  }

  /** Checks the JSON of some rows without parsing them, for `addText`. */
  check({ bytes, extents, length, heads }: TextRows): Heads {
    this.#now = undefined;
    if (!this.passesText || this.context.limits.objectDepth < DEEPEST_SHREDDED) return [];
    if (heads || (!this.#shredder && length < FEWEST_SHREDDED)) return heads ?? [];
    const shredder = (this.#shredder ??= new Shredder([], [], HEAD_PATHS, true));
    const first = extents[0]!;
    shredder.shred(
      bytes.subarray(first, extents.at(-1)),
      new Uint32Array(extents).map((at) => at - first),
    );
    const unchecked = new Set([...shredder.unsure, ...shredder.irregular]);
    const parts = shredder.partsOf(countUp(length).filter((row) => !unchecked.has(row)));
    let next = 0;
    return unchecked.size === 0
      ? parts
      : Array.from({ length }, (_, row) => (unchecked.has(row) ? undefined : parts[next++]));
  }

  /** Adds a row as its own text, with the members that it lacks at the end. An unusual row is parsed by `add`. */
  addText(rows: TextRows, row: number, head: JsonObject | undefined): void {
    const { bytes, extents } = rows;
    const start = extents[2 * row]!;
    const last = extents[2 * row + 1]! - 1;
    if (!head || !this.#isPlain(head, bytes, start, last)) return this.add(rows.textOf(row));
    const uuid =
      (head.uuid as string | undefined) ?? this.context.newUuid((this.#now ??= this.context.now()));
    this.#use(namespaceOf(head) ?? this.defaultNamespace);
    const ending = this.#endings[Number(head.uuid === undefined) + (head.tenant_meta ? 0 : 2)]!;
    const held = this.#asJson
      ? rows.textOf(row).slice(0, -1) + ending.text(uuid)
      : this.#block.write(bytes, start, last).writeBytes(ending.bytes(uuid)).endRow();
    this.#push([uuid, held], last - start);
  }

  #isPlain(head: JsonObject, bytes: Uint8Array, start: number, last: number): boolean {
    const { uuid, tenant_meta } = head;
    const { uuidLength, objectBytes } = this.context.limits;
    return (
      (uuid === undefined ||
        (typeof uuid === 'string' && uuid !== '' && uuid.length <= uuidLength)) &&
      (tenant_meta === undefined || Boolean(namespaceOf(head))) &&
      // It starts with a member, so a comma may follow it.
      bytes[start + 1] === Byte.QUOTE &&
      bytes[last] === Byte.CLOSE_OBJECT &&
      // An invalid byte is stored as U+FFFD, which takes three.
      3 * (last - start) < objectBytes
    );
  }

  #use(namespace: unknown): void {
    const { namespaces } = this.batch;
    if (!namespaces.has(namespace as string))
      namespaces.add(checkNamespace(namespace, 'tenant_meta.namespace'));
  }

  #push(row: LoadRow, bytes: number): void {
    this.batch.rows.push(row);
    this.batch.bytes += bytes;
  }
}
