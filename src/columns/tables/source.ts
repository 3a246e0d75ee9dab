import type { Pace } from '../../pace.js';
import type { StoredRecord, Write } from '../../storage/store.js';
import type { ColumnSpec } from '../data/column-spec.js';
import { allDone, type Frame } from './frame.js';

/** What one query reads. */
export interface Needs {
  /** The columns of each collection, by their keys. */
  readonly columns: ReadonlyMap<string, ReadonlyMap<string, ColumnSpec>>;
  /** Records to get by key. */
  readonly lookup: { readonly collection: string; readonly keys: readonly string[] } | undefined;
}

/** What a query needs, all from one moment. */
export interface State {
  readonly frames: ReadonlyMap<string, Frame>;
  readonly records: readonly (StoredRecord | undefined)[];
  release(): void;
}

/** Keeps tables in step with a store. */
export interface Source {
  open(needs: Needs, pace: Pace): Promise<State>;
  commit(writes: readonly Write[]): Promise<boolean>;
}

/** A frame that a table's queue will make, with its columns filled. */
async function filled(coming: Promise<Frame>): Promise<Frame> {
  const frame = await coming;
  await frame.ready;
  return frame;
}

/** Waits for a state's frames. `done` is called once nothing reads from the store for them. */
export async function stateOf(
  coming: ReadonlyMap<string, Promise<Frame>>,
  records: State['records'],
  done?: () => void,
): Promise<State> {
  try {
    const ready = await allDone([...coming.values()].map(filled));
    const frames = new Map([...coming.keys()].map((name, i) => [name, ready[i]!]));
    const release = (): void => {
      for (const frame of ready) frame.release();
      done?.();
    };
    return { frames, records, release };
  } catch (error) {
    for (const made of await Promise.allSettled(coming.values())) {
      if (made.status === 'fulfilled') made.value.release();
    }
    done?.();
    throw error;
  }
}
