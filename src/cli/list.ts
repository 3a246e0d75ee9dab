import type { Explanation } from '../explain/explanation.js';
import { MAX_PAGE_SIZE } from '../plan/page-size.js';
import type { ListParameters } from '../plan/request.js';
import type { JsonObject } from '../value/json.js';
import { isEmpty, noteDoubts, printExplanation } from './explaining.js';
import { listsRows } from './list-flags.js';
import { printResponse, printRows, type PrintOptions } from './output/print.js';
import { requestOf } from './request.js';
import { withSource, type Source, type SourceFlags } from './source.js';

export type AskFlags = SourceFlags & PrintOptions & { readonly explain?: boolean };

/** Whether the rows are printed as they come, rather than as one page that says where the next starts. */
function streams(parameters: ListParameters, { limit, listAll, db }: AskFlags): boolean {
  if (!listsRows(parameters)) return false;
  if (!limit) return listAll || (db === undefined && !parameters.page_size);
  // A sorted page holds only its own rows, where a sorted stream holds every match.
  return limit > MAX_PAGE_SIZE && !parameters.sort && !parameters.total && !parameters.page_cursor;
}

/** Prints the matches up to the limit, and gives their number. */
async function printStream(
  source: Source,
  { total, ...parameters }: ListParameters,
  limit: number,
  printing: PrintOptions,
): Promise<number> {
  let printed = 0;
  async function* batches(): AsyncGenerator<readonly JsonObject[]> {
    for await (const batch of source.batches({ ...parameters, page_size: undefined })) {
      const rows = batch.slice(0, limit - printed);
      printed += rows.length;
      yield rows;
      if (printed === limit) return;
    }
  }
  const { page_id: id, page_token: token, page_cursor: cursor } = parameters;
  const skips = id || token || (cursor && cursor !== 'start');
  const count = async (): Promise<number> =>
    skips ? (await source.list({ ...parameters, count: true })).count_response!.count : printed;
  await printRows(batches(), printing, total ? count : undefined);
  return printed;
}

/** The rows of a diff are its differences, so having none is no fault. */
function ofDiff(explanation: Explanation): Explanation {
  const hints = explanation.hints.map((hint) =>
    hint.reason === 'EMPTY_SCOPE' ? { ...hint, message: 'No rows differ.' } : hint,
  );
  return { ...explanation, hints };
}

export async function run(paths: string[], flags: AskFlags): Promise<void> {
  const { parameters, printing: given } = await requestOf(flags);
  const printing = { ...given, question: { paths, flags, parameters } };
  await withSource(paths, flags, async (source) => {
    if (flags.explain) return printExplanation(await source.explain(parameters), printing);
    let empty: boolean;
    if (streams(parameters, flags)) {
      empty = (await printStream(source, parameters, flags.limit ?? Infinity, printing)) === 0;
    } else {
      const response = await source.list(parameters);
      empty = isEmpty(response);
      await printResponse(response, printing);
    }
    await noteDoubts(
      empty,
      () => source.explain(parameters).then(flags.diff ? ofDiff : undefined),
      () => source.warnings(parameters),
    );
  });
}
