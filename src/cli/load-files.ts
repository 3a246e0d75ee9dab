import type { Engine } from '../engine/api.js';
import { counted, figure } from '../wording.js';
import type { FileFlags } from './file-flags.js';
import { withFiles } from './input.js';
import { note } from './output/streams.js';

/** Rows of these kinds would decide who may sign in, so an export never brings them along. */
const ACCESS_KINDS = ['APIKey', 'AuthorizationPolicy', 'IdentityProvider'];

/**
 * Loads files into an engine, and gives the rows loaded of each kind. An engine given as a function
 * is asked for only once the files are found, so that a mistyped name makes no store.
 */
export async function loadFiles(
  engine: Engine | (() => Promise<Engine>),
  paths: readonly string[],
  flags: FileFlags,
): Promise<Record<string, number>> {
  let stored = 0;
  const status = (): string => `${counted(stored, 'row')} stored`;
  // Here -n places the rows that name no namespace; it selects nothing.
  const { namespace, ...reading } = flags;
  return withFiles(paths, reading, { status, spool: false }, async (files) => {
    const target = typeof engine === 'function' ? await engine() : engine;
    const onProgress = (count: number): void => void (stored = count);
    const { loaded, leftOut } = await files.load(target, {
      namespace,
      except: ACCESS_KINDS,
      onProgress,
    });
    const left = Object.entries(leftOut).map(([kind, count]) => `${figure(count)} ${kind}`);
    if (left.length > 0) {
      note(
        `Left out ${left.join(', ')}: keys, authorization policies and identity providers move only with trommel copy.`,
      );
    }
    return loaded;
  });
}
