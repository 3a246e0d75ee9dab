// Small files that configure a command. They are read as data is, so any encoding or format will do.
import { createCatalogue } from '../kinds/catalogue.js';
import type { Catalogue, KindDefinition } from '../kinds/kind.js';
import type { JsonObject } from '../value/json.js';

export async function readDocuments(path: string): Promise<JsonObject[]> {
  const { openFiles } = await import('../files/index.js');
  const files = await openFiles([path]);
  try {
    const batches: (readonly JsonObject[])[] = [];
    for await (const { rows } of files.rows()) batches.push(rows);
    return batches.flat();
  } finally {
    await files.close();
  }
}

/** The definitions in the file that `--kinds` names. The catalogue checks them. */
export async function readKinds(path: string | undefined): Promise<KindDefinition[]> {
  return path === undefined ? [] : ((await readDocuments(path)) as unknown as KindDefinition[]);
}

export async function readCatalogue(path: string | undefined): Promise<Catalogue> {
  return createCatalogue(await readKinds(path));
}
