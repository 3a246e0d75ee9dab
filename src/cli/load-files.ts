import type { Engine } from '../engine/api.js';
import type { FileInput } from '../files/index.js';
import { counted, figure } from '../wording.js';
import type { FileFlags } from './file-flags.js';
import { withFiles } from './input.js';
import { note } from './output/streams.js';
import { separateSboms } from './sbom-files.js';

/** Rows of these kinds would decide who may sign in, so an export never brings them along. */
const ACCESS_KINDS = ['APIKey', 'AuthorizationPolicy', 'IdentityProvider'];

type Counts = Record<string, number>;

/**
 * Loads exports and SBOMs into an engine, and gives the rows loaded of each kind. An engine given as a
 * function is asked for only once the files are found and the SBOMs read, so that a mistake makes no store.
 */
export async function loadFiles(
  engine: Engine | (() => Promise<Engine>),
  paths: readonly string[],
  flags: FileFlags,
): Promise<Counts> {
  let opened: Promise<Engine> | undefined;
  const open = (): Promise<Engine> =>
    (opened ??= typeof engine === 'function' ? engine() : Promise.resolve(engine));
  const { sboms, others } = await separateSboms(paths, flags);
  const loaded = sboms.length > 0 && others.length === 0 ? {} : await loadRows(open, others, flags);
  for (const sbom of sboms) {
    const { storeImport } = await import('../sbom/import/index.js');
    const target = { engine: await open(), namespace: flags.namespace ?? 'default' };
    await target.engine.transaction((transaction) => storeImport(target, transaction, sbom));
    const made = {
      ImportedSBOM: 1,
      Project: 1,
      PackageVersion: 1,
      DependencyMetadata: sbom.components.length,
    };
    for (const [kind, count] of Object.entries(made)) loaded[kind] = (loaded[kind] ?? 0) + count;
  }
  return loaded;
}

async function loadRows(
  open: () => Promise<Engine>,
  paths: readonly FileInput[],
  flags: FileFlags,
): Promise<Counts> {
  let stored = 0;
  const status = (): string => `${counted(stored, 'row')} stored`;
  // Here -n places the rows that name no namespace; it selects nothing.
  const { namespace, ...reading } = flags;
  return withFiles(paths, reading, { status, spool: false }, async (files) => {
    const target = await open();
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
