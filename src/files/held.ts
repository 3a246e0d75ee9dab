// Files read into memory once, for many questions. Unlike a load, it keeps every row as it is and in
// its place, so the answers are those of the files.
import type { Explanation, Hint } from '../explain/explanation.js';
import { TextRows } from '../json/text-rows.js';
import type { Executor } from '../plan/executor.js';
import { planQuery } from '../plan/plan-query.js';
import type { Plan, SortTerm } from '../plan/plan.js';
import type { QuerySpec } from '../plan/request.js';
import { respond } from '../plan/respond.js';
import type { QueryResponse } from '../plan/response.js';
import { inScope } from '../plan/scope.js';
import { invalid } from '../errors.js';
import { rowExecutor, TextRowList } from '../rows/row-executor.js';
import type { JsonObject } from '../value/json.js';
import { parseJson } from '../value/parse-json.js';
import { didYouMean, shown } from '../wording.js';
import type { FileReadOptions, Files, OpenFiles } from './files.js';
import type { FilesOptions } from './options.js';
import { ANY_KIND, Planner } from './planner.js';

type Abortable = Pick<FileReadOptions, 'signal'>;

export interface HeldFiles {
  /** For each kind, the files that have its rows. Rows that name none are of the kind `Row`. */
  readonly kinds: ReadonlyMap<string, ReadonlySet<string>>;
  query(spec: QuerySpec, options?: Abortable): Promise<QueryResponse>;
  explainQuery(spec: QuerySpec, options?: Abortable): Promise<Explanation>;
  warnings(spec: QuerySpec, options?: Abortable): Promise<Hint[]>;
}

export interface HoldOptions extends Pick<FilesOptions, 'kinds' | 'now' | 'namespace'> {
  /** Gets the number of rows held so far. */
  readonly onRows: (count: number) => void;
}

/** Sorted rows of files tie by uuid, and only then by their place. */
const TIES: SortTerm[] = [{ path: ['uuid'], declared: [], descending: false }];

function addTexts(list: TextRowList, rows: TextRows): void {
  const { bytes, extents, heads } = rows;
  for (let i = 0; i < rows.length; i++) {
    if (heads?.[i]) list.addText(bytes, extents[2 * i]!, extents[2 * i + 1]!);
    else list.add(parseJson(rows.textOf(i)) as JsonObject);
  }
}

/** With a `namespace`, it holds only the rows in it and below it. */
export async function holdFiles(files: Files, options: HoldOptions): Promise<HeldFiles> {
  const planner = new Planner(options);
  const { limits } = planner;
  const kinds = new Map<string, Set<string>>();
  const lists = new Map<string, TextRowList>();
  for await (const { file, kind = ANY_KIND, rows } of (files as OpenFiles).rowsAsText()) {
    const scope = planner.context().scope(kind, true);
    const list = lists.get(kind) ?? lists.set(kind, new TextRowList()).get(kind)!;
    kinds.set(kind, (kinds.get(kind) ?? new Set<string>()).add(file));
    if (rows instanceof TextRows && !scope) addTexts(list, rows);
    else {
      for (const row of rows instanceof TextRows ? rows.objects() : rows)
        if (inScope(scope, row)) list.add(row);
    }
    options.onRows([...lists.values()].reduce((sum, { length }) => sum + length, 0));
  }
  const executors = new Map<string, Executor>();
  for (const [kind, list] of lists) {
    list.seal();
    executors.set(kind, await rowExecutor(list, limits, TIES));
  }

  function prepare(spec: QuerySpec): [Plan, Executor] {
    const plan = planQuery(spec, { ...planner.context(), unpaged: false, scope: () => undefined });
    if (plan.references.length > 0) {
      const message = 'The explorer runs no references over files. Use "trommel query".';
      throw invalid('INVALID_PARAMETER', message, { field: 'references' });
    }
    const executor = executors.get(plan.kind);
    if (executor) return [plan, executor];
    const message = `The files have no ${shown(plan.kind)}.${didYouMean(plan.kind, kinds.keys())}`;
    throw invalid('UNKNOWN_KIND', message, { field: 'kind' });
  }

  return {
    kinds,
    async query(spec, { signal } = {}) {
      const [plan, executor] = prepare(spec);
      const response = await respond(plan, executor, { limits, signal, borrow: true });
      return { '@type': plan.type, ...response };
    },
    async warnings(spec, { signal } = {}) {
      const { storeWarnings } = await import('../explain/store-warnings.js');
      return storeWarnings(...prepare(spec), { limits, signal });
    },
    async explainQuery(spec, { signal } = {}) {
      const { explain } = await import('../explain/explain.js');
      return explain(...prepare(spec), { limits, signal });
    },
  };
}
