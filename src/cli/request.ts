import type { ListParameters } from '../plan/request.js';
import { idleFlags } from './idle-flags.js';
import { listParameters, type ListFlags } from './list-flags.js';
import { isDocument, outputTypeOf, type PrintOptions } from './output/print.js';
import { note } from './output/streams.js';

/** What a command's flags ask of the source, and how its answer is printed. */
export interface ListRequest {
  readonly parameters: ListParameters;
  readonly printing: PrintOptions;
}

/** Reads the flags of a list, and warns of those that can have no effect. */
export async function requestOf(flags: ListFlags, saved?: ListParameters): Promise<ListRequest> {
  const parameters = listParameters(flags, saved);
  const outputType = outputTypeOf(flags);
  const { select, summary, mask, page_size: pageSize } = parameters;
  const layout =
    select || summary || flags.pivot !== undefined
      ? (await import('./output/layout.js')).layoutOf(parameters, flags.pivot)
      : undefined;
  for (const warning of idleFlags(flags, parameters, outputType)) note(`warning: ${warning}`);
  if (layout?.pivot && !isDocument(outputType)) {
    // The limit is on the rows that are printed, each of which is made of several of the summary's.
    parameters.summary = { ...summary, limit: undefined };
  }
  const printing = { outputType, layout, csvBom: flags.csvBom, fieldMask: mask ?? undefined };
  return { parameters, printing: { ...printing, pageSize: pageSize ?? undefined } };
}
