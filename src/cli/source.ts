import { TrommelError } from '../errors.js';
import type { Explanation, Hint } from '../explain/explanation.js';
import type { Files } from '../files/files.js';
import { kindNamed, kindNames } from '../files/kind-names.js';
import type { ListParameters, QuerySpec } from '../plan/request.js';
import type { ListResponse, QueryResponse } from '../plan/response.js';
import type { JsonObject } from '../value/json.js';
import { KINDS_ADVICE, usage } from './failure.js';
import type { FileFlags } from './file-flags.js';
import { timeoutSignal, type ListFlags } from './list-flags.js';
import { parseStoreUrl } from './open-store.js';
import { inBatches } from './output/flatten.js';
import { joinPages, pagesOf } from './pages.js';

export type SourceFlags = Omit<ListFlags, keyof FileFlags> & FileFlags & { readonly db?: string };

/** Files or a store, with the kind, namespace, limit and timeout of one command already applied. */
export interface Source {
  list(parameters: ListParameters): Promise<ListResponse>;
  /** Every match. */
  batches(parameters: ListParameters): AsyncIterable<readonly JsonObject[]>;
  query(spec: QuerySpec): Promise<QueryResponse>;
  explain(parameters: ListParameters): Promise<Explanation>;
  explainQuery(spec: QuerySpec): Promise<Explanation>;
  /** The signs that the answer just given, to a list or a query, is not the one meant. */
  warnings(asked: ListParameters | QuerySpec): Promise<readonly Hint[]>;
}

/** Files find their warnings while they answer. */
export function filesSource(files: Files): Source {
  const hints: Hint[] = [];
  const options = { onHint: (hint: Hint) => void hints.push(hint) };
  return {
    list: (parameters) => files.list(parameters, options),
    batches: (parameters) => files.batches(parameters, options),
    query: (spec) => files.query(spec, options),
    explain: (parameters) => files.explain(parameters),
    explainQuery: (spec) => files.explainQuery(spec),
    warnings: async () => hints,
  };
}

type SourceTask = (source: Source) => Promise<void>;

async function withStoreSource(
  url: string,
  flags: SourceFlags,
  signal: AbortSignal | undefined,
  work: SourceTask,
) {
  const { openEngineAt } = await import('./open-engine.js');
  // An embedded store saves this command's columns for the next. MongoDB has none to save, and a
  // question must not migrate a store that servers are using.
  const readOnly = parseStoreUrl(url).type === 'mongodb';
  const engine = await openEngineAt(url, flags, { create: false, readOnly });
  try {
    const { namespace, resource } = flags;
    const reads = namespace === undefined ? engine.everywhere() : engine.namespace(namespace);
    const options = { signal, borrow: true };
    const kind = (): string => {
      if (resource === undefined) throw usage('A store holds many kinds. Name one: -r Finding.');
      return kindNamed(kindNames(engine.kinds), resource) ?? resource;
    };
    const { limit, listAll } = flags;
    const paged = <Response extends ListResponse>(
      parameters: ListParameters,
      ask: (page: ListParameters) => Promise<Response>,
    ): Promise<Response> =>
      limit || listAll
        ? joinPages(pagesOf(ask, { ...parameters, disable_pagination: false }, { limit }))
        : ask(parameters);
    await work({
      list: (parameters) => paged(parameters, (page) => reads.list(kind(), page, options)),
      batches: (parameters) => inBatches(reads.iterate(kind(), parameters, options)),
      query: (spec) =>
        paged(spec.list_parameters ?? {}, (page) =>
          reads.query({ ...spec, list_parameters: page }, options),
        ),
      explain: (parameters) => reads.explain(kind(), parameters, options),
      explainQuery: (spec) => reads.explainQuery(spec, options),
      warnings: (asked) =>
        reads.warnings('kind' in asked ? asked : { kind: kind(), list_parameters: asked }, options),
    });
  } catch (error) {
    if (error instanceof TrommelError && error.reason === 'UNKNOWN_KIND') {
      error.message += `\n${KINDS_ADVICE}`;
    }
    throw error;
  } finally {
    await engine.close();
  }
}

/** Refuses a command that names both files and a store, or neither. */
export function checkSource(paths: readonly string[], flags: SourceFlags): void {
  if ((flags.db === undefined) === (paths.length === 0)) {
    throw usage('Give either files (- for standard input) or --db URL.');
  }
  if (flags.db !== undefined && (flags.join ?? flags.on ?? flags.carry ?? flags.as)) {
    throw usage('--join, --on, --carry and --as work on files, not with --db.');
  }
}

export async function withSource(
  paths: readonly string[],
  flags: SourceFlags,
  work: SourceTask,
): Promise<void> {
  const signal = timeoutSignal(flags);
  checkSource(paths, flags);
  if (flags.db !== undefined) return withStoreSource(flags.db, flags, signal, work);
  const { withFiles } = await import('./input.js');
  return withFiles(paths, flags, { signal, maxPageSize: flags.limit }, (files) =>
    work(filesSource(files)),
  );
}
