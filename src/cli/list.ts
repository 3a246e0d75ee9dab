import { isEmpty, noteHints, printExplanation } from './explaining.js';
import { listParameters, listsRows } from './list-flags.js';
import { printResponse, printRows, type PrintOptions } from './output/print.js';
import { withSource, type SourceFlags } from './source.js';

export type AskFlags = SourceFlags & PrintOptions & { readonly explain?: boolean };

export async function run(paths: string[], flags: AskFlags): Promise<void> {
  const given = listParameters(flags);
  const parameters = flags.listAll ? { ...given, page_size: undefined } : given;
  const everyMatch = flags.listAll || (flags.db === undefined && !parameters.page_size);
  await withSource(paths, flags, async (source) => {
    if (flags.explain) return printExplanation(await source.explain(parameters), flags);
    let empty = true;
    async function* batches() {
      for await (const batch of source.batches(parameters)) {
        empty &&= batch.length === 0;
        yield batch;
      }
    }
    if (everyMatch && listsRows(parameters)) await printRows(batches(), flags);
    else {
      const response = await source.list(parameters);
      empty = isEmpty(response);
      await printResponse(response, flags);
    }
    if (empty) await noteHints(() => source.explain(parameters));
  });
}
