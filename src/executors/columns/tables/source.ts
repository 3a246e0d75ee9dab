import type { Pace } from '../../../pace.js';
import type { Scope } from '../../../plan/scope.js';
import type { StoredRecord, Write } from '../../../storage/store.js';
import type { ColumnSpec } from '../data/column-spec.js';
import { allDone, type TableSnapshot } from './table-snapshot.js';

/** The columns that a query reads of the rows in one scope of a collection. */
export interface TableNeeds {
  readonly collection: string;
  readonly scope: Scope | undefined;
  /** Equal for equal scopes, and empty for none. */
  readonly scopeKey: string;
  /** By their keys. */
  readonly columns: ReadonlyMap<string, ColumnSpec>;
}

/** What one query reads. */
export interface Needs {
  readonly tables: readonly TableNeeds[];
  /** Records to get by key. */
  readonly lookup: { readonly collection: string; readonly keys: readonly string[] } | undefined;
}

/** What a query needs, all from one moment. */
export interface QueryState {
  readonly tables: ReadonlyMap<TableNeeds, TableSnapshot>;
  /** Absent if a lookup's records are too large to hold. The query must then read its table. */
  readonly records: readonly (StoredRecord | undefined)[] | undefined;
  release(): void;
}

/** Keeps tables in step with a store. */
export interface TableSource {
  open(needs: Needs, pace: Pace): Promise<QueryState>;
  commit(writes: readonly Write[]): Promise<boolean>;
}

/** A table snapshot that a table's queue will make, with its columns filled. */
async function filled(coming: Promise<TableSnapshot>): Promise<TableSnapshot> {
  const tableSnapshot = await coming;
  await tableSnapshot.ready;
  return tableSnapshot;
}

/** Waits for a state's tables. `done` is called once nothing reads from the store for them. */
export async function stateOf(
  coming: ReadonlyMap<TableNeeds, Promise<TableSnapshot>>,
  records: QueryState['records'],
  done?: () => void,
): Promise<QueryState> {
  try {
    const ready = await allDone([...coming.values()].map(filled));
    const tables = new Map([...coming.keys()].map((needs, i) => [needs, ready[i]!]));
    const release = (): void => {
      for (const tableSnapshot of ready) tableSnapshot.release();
      done?.();
    };
    return { tables, records, release };
  } catch (error) {
    for (const made of await Promise.allSettled(coming.values())) {
      if (made.status === 'fulfilled') made.value.release();
    }
    done?.();
    throw error;
  }
}
