import { MAX_PAGE_SIZE } from '../plan/plan-page.js';
import type { ListParameters, QuerySpec } from '../plan/request.js';
import type { QueryResponse } from '../plan/response.js';
import { isObject, type JsonObject } from '../value/json.js';
import { namespaceOf } from '../value/namespace.js';
import { readDocuments } from './documents.js';
import { isEmpty, noteHints, printExplanation } from './explaining.js';
import { usage } from './failure.js';
import { listParameters } from './list-flags.js';
import type { AskFlags } from './list.js';
import { outputTypeOf, printObject, printResponse } from './output/print.js';
import { withSource, type Source } from './source.js';

interface Question {
  readonly spec: QuerySpec;
  /** The Query body that contains the spec, if there is one. */
  readonly body?: JsonObject & { spec: JsonObject };
}

async function readQuestion(path: string): Promise<Question> {
  const [document, ...others] = await readDocuments(path);
  const inner = isObject(document?.spec) ? document.spec : undefined;
  const spec = inner?.query_spec ?? document?.query_spec ?? document;
  if (others.length > 0 || !isObject(spec) || spec.kind === undefined) {
    throw usage(
      `${path} is not a query. The first argument holds one Query body, or one spec such as ` +
        '{"kind": "Finding", "list_parameters": {"count": true}}.',
    );
  }
  return { spec: spec as unknown as QuerySpec, body: inner && { ...document, spec: inner } };
}

/** Follows the cursors of the outermost list to its end. */
async function everyPage(source: Source, spec: QuerySpec): Promise<QueryResponse> {
  const page = (start?: ListParameters): Promise<QueryResponse> => {
    const paging = { page_size: MAX_PAGE_SIZE, disable_pagination: false, ...start };
    return source.query({ ...spec, list_parameters: { ...spec.list_parameters, ...paging } });
  };
  const whole = await page();
  for (const { list } = whole; list?.response.next_page_id;) {
    const next = (await page({ page_id: list.response.next_page_id })).list!;
    list.objects.push(...next.objects);
    list.response = next.response;
  }
  return whole;
}

export async function run(path: string, paths: string[], given: AskFlags): Promise<void> {
  if (path === '-' && paths.includes('-')) {
    throw usage('Standard input can hold the query or the rows, but not both.');
  }
  const { spec: saved, body } = await readQuestion(path);
  const savedParameters = saved.list_parameters ?? {};
  if (!isObject(savedParameters)) throw usage(`${path}: list_parameters must be an object.`);
  const parameters = listParameters(given, savedParameters);
  if (given.listAll) delete parameters.page_size;
  const spec = { ...saved, list_parameters: parameters };
  const onStore = given.db !== undefined;
  const flags = {
    ...given,
    namespace: given.namespace ?? (onStore && body ? namespaceOf(body) : undefined),
    fieldMask: parameters.mask ?? undefined,
    pageSize: parameters.page_size ?? undefined,
  };
  await withSource(paths, flags, async (source) => {
    if (flags.explain) return printExplanation(await source.explainQuery(spec), flags);
    const response = await (flags.listAll && onStore
      ? everyPage(source, spec)
      : source.query(spec));
    if (body && ['json', 'yaml'].includes(outputTypeOf(flags))) {
      const asked = Object.keys(parameters).length > 0 ? spec : saved;
      const answered = { ...body.spec, query_spec: asked, query_response: response };
      await printObject({ ...body, spec: answered }, flags);
    } else await printResponse(response, flags);
    if (isEmpty(response)) await noteHints(() => source.explainQuery(spec));
  });
}
