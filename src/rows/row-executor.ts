// Runs plans over an array. The column executor orders and finds objects by uuid, so it is given each
// row as `{ uuid, row }`, with the row's position as the uuid, and every path is moved under `row`.
import type { Grouping } from '../aggregate/grouping.js';
import { openDatabase } from '../engine/database.js';
import { expressionOf, rewrite, subjectOf, withSubjects } from '../filter/tree.js';
import type { Expression, Subject } from '../filter/tree.js';
import type { Limits } from '../limits.js';
import { cursorGone, type Answer, type Executor } from '../plan/executor.js';
import type { Page, Plan, SortTerm } from '../plan/plan.js';
import { holding, type HeldBatch } from '../storage/held.js';
import type { Store, StoredRecord } from '../storage/store.js';
import { BlockWriter, objectOf, type HeldObject, type TextRow } from '../storage/text-row.js';
import type { JsonObject } from '../value/json.js';
import type { Path } from '../value/path.js';

const BATCH = 8192;

/** Added to a position, so that all keys are of one length and sort as the positions do. */
const FIRST_KEY = 1e9;
const keyAt = (position: number): string => String(FIRST_KEY + position);
const positionOf = (key: unknown): number => Number(key) - FIRST_KEY;

/** A row with its position. The key is made on demand, since counts and groups never read it. */
class Positioned {
  constructor(
    readonly position: number,
    readonly row: JsonObject,
  ) {}

  get uuid(): string {
    return keyAt(this.position);
  }
}

/** Rows by position, each as `{ uuid, row }`. */
export interface RowList {
  readonly length: number;
  at(position: number): HeldObject;
}

export const listOfObjects = (rows: readonly JsonObject[]): RowList => ({
  length: rows.length,
  at: (position) => new Positioned(position, rows[position]!) as unknown as JsonObject,
});

const CLOSING = new TextEncoder().encode('}');

/** Keeps rows as text outside the heap. They can be read once it is sealed. */
export class TextRowList implements RowList {
  readonly #rows: TextRow[] = [];
  readonly #writer = new BlockWriter();

  get length(): number {
    return this.#rows.length;
  }

  add(row: JsonObject): void {
    this.#end(this.#begin().writeText(JSON.stringify(row)));
  }

  /** Adds a row by its JSON, which must be on one line and read the same by any parser. */
  addText(bytes: Uint8Array, start: number, end: number): void {
    this.#end(this.#begin().write(bytes, start, end));
  }

  #begin(): BlockWriter {
    return this.#writer.writeText(`{"uuid":"${keyAt(this.length)}","row":`);
  }

  #end(writer: BlockWriter): void {
    this.#rows.push(writer.writeBytes(CLOSING).endRow());
    if (writer.full) this.seal();
  }

  seal(): void {
    this.#writer.seal(undefined);
  }

  at(position: number): HeldObject {
    return this.#rows[position]!;
  }
}

function storeOf(rows: RowList): Store {
  const recordOf = (key: string): StoredRecord => ({
    key,
    version: 1,
    value: objectOf(rows.at(positionOf(key))),
  });
  function* scanHeld(): Generator<HeldBatch> {
    for (let at = 0; at < rows.length; at += BATCH) {
      const length = Math.min(BATCH, rows.length - at);
      // Only a write would need the keys.
      yield { keys: [], objects: Array.from({ length }, (_, i) => rows.at(at + i)) };
    }
  }
  const store: Store = {
    get: (_, keys) => keys.map(recordOf),
    scan: () => [Array.from({ length: rows.length }, (_, position) => recordOf(keyAt(position)))],
    commit: () => false,
  };
  return holding(store, scanHeld);
}

const movedPath = (path: Path): Path => ['row', ...path];

const movedExpression = (expression: Expression): Expression =>
  rewrite(expression, (part) =>
    part.kind === 'path' ? { ...part, path: movedPath(part.path) } : undefined,
  );

const moved = <T extends Subject>(subject: T): T => ({
  ...subject,
  ...subjectOf(movedExpression(expressionOf(subject))),
});

function movedGrouping(grouping: Grouping): Grouping {
  const { uniques, value } = grouping;
  const measures = { uniques: uniques.map(moved), value: value && moved(value) };
  return grouping.by === 'time'
    ? { ...grouping, ...measures, paths: grouping.paths.map(movedPath) }
    : { ...grouping, ...measures, paths: grouping.paths.map(moved) };
}

/** An executor whose order, where nothing else decides, is that of `rows`. `ties` end every sort. */
export async function rowExecutor(
  rows: RowList,
  limits: Limits,
  ties: readonly SortTerm[] = [],
): Promise<Executor> {
  const { executor } = await openDatabase(storeOf(rows), limits);
  const rowOf = ({ row }: JsonObject): JsonObject => row as JsonObject;
  const uuidAt = (position: number): unknown => rowOf(objectOf(rows.at(position))).uuid;

  function startOf({ after, cursor }: Page): string | undefined {
    if (after === undefined) return undefined;
    if (typeof cursor === 'object' && cursor.position !== undefined) return keyAt(cursor.position);
    for (let position = 0; position < rows.length; position++)
      if (uuidAt(position) === after) return keyAt(position);
    throw cursorGone(after);
  }

  function movedPage(page: Page): Page {
    const after = startOf(page);
    if (page.sort.length === 0 || ties.length === 0)
      return { ...page, sort: page.sort.map(moved), after };
    // A cursor has no keys for `ties`, but its row still has them.
    return { ...page, sort: [...page.sort, ...ties].map(moved), after, cursor: undefined };
  }

  function movedPlan(plan: Plan): Plan {
    const { filter, grouping, summary, page } = plan;
    return {
      ...plan,
      filter: withSubjects(filter, movedExpression, (_, test) => test),
      grouping: grouping && movedGrouping(grouping),
      summary: summary && {
        ...summary,
        keys: summary.keys.map(moved),
        measures: summary.measures.map(moved),
      },
      page: page && movedPage(page),
      mask: undefined,
      select: undefined,
    };
  }

  function unwrapped(answer: Answer): Answer {
    for (const group of Object.values(answer.groups ?? {})) {
      group.aggregation_uuids &&= group.aggregation_uuids
        .map((key) => uuidAt(positionOf(key)))
        .filter((uuid) => typeof uuid === 'string');
    }
    if (!answer.page) return answer;
    const { objects, next } = answer.page;
    const lastPosition = objects.length > 0 ? positionOf(objects.at(-1)!.uuid) : undefined;
    return { ...answer, page: { objects: objects.map(rowOf), next, lastPosition } };
  }

  return {
    analysis: true,
    // Without references, a reader is asked only for the plan that it was opened for.
    async open(plan, run) {
      const inner = movedPlan(plan);
      const reader = await executor.open(inner, run);
      return {
        select: async () => unwrapped(await reader.select(inner)),
        selectEach: (reference, parents) => reader.selectEach(reference, parents),
        close: () => reader.close(),
      };
    },
    async *iterate(plan, pace) {
      for await (const objects of executor.iterate(movedPlan(plan), pace)) yield objects.map(rowOf);
    },
  };
}
