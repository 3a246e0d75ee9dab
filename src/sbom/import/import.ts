import type { Caller, Engine } from '../../engine/api.js';
import type { KindTypes } from '../../kinds/resource.js';
import { Pace } from '../../pace.js';
import { Fields } from '../../plan/fields.js';
import type { JsonObject } from '../../value/json.js';
import { parseSbom } from './parse.js';
import { badDocument } from './place.js';
import { removeImport, storeImport, type Target } from './store.js';

/** Where, and as whom, an import writes. */
export interface ImportTarget {
  readonly namespace: string;
  readonly caller?: Caller | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface ImportOptions extends ImportTarget {
  /** Leaves out each edge to an id that the document lacks, and is told of it. Otherwise one is an error. */
  readonly onInvalidEdge?: ((message: string) => void) | undefined;
}

function targetOf(engine: Engine<KindTypes>, options: ImportTarget, ...more: string[]): Target {
  // A mistyped `caller` would write with every right.
  new Fields(options, ['namespace', 'caller', 'signal', ...more], 'options', false);
  return { ...options, engine: engine as Engine };
}

/**
 * Stores CycloneDX (JSON or XML) or SPDX 2 (JSON) as a Project, a PackageVersion and its
 * DependencyMetadata, all or none, in place of those of the same document. Gives the ImportedSBOM.
 */
export async function importSbom(
  engine: Engine<KindTypes>,
  document: string,
  options: ImportOptions,
): Promise<JsonObject> {
  const target = targetOf(engine, options, 'onInvalidEdge');
  if (typeof document !== 'string') throw badDocument('It must be given as text.');
  const sbom = await new Pace(target.signal).run(parseSbom(document, options?.onInvalidEdge));
  return target.engine.transaction((transaction) => storeImport(target, transaction, sbom));
}

/** Deletes an ImportedSBOM, with the resources that it made. */
export async function deleteImport(
  engine: Engine<KindTypes>,
  uuid: string,
  options: ImportTarget,
): Promise<void> {
  const target = targetOf(engine, options);
  await target.engine.transaction(async (transaction) => {
    const objects = transaction.namespace(target.namespace, { caller: target.caller });
    await removeImport(target, transaction, await objects.get('ImportedSBOM', uuid));
    await objects.delete('ImportedSBOM', uuid);
  });
}
