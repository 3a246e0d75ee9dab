import type { QuerySpec } from '../plan/request.js';
import { isObject, type JsonObject } from '../value/json.js';
import { namespaceOf } from '../value/namespace.js';
import { readDocuments } from './documents.js';
import { isEmpty, noteDoubts, printExplanation } from './explaining.js';
import { usage } from './failure.js';
import type { AskFlags } from './list.js';
import { isDocument, outputTypeOf, printObject, printResponse } from './output/print.js';
import { withReferenceSort } from './reference-sort.js';
import { requestOf } from './request.js';
import { withSource } from './source.js';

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

export async function run(path: string, paths: string[], given: AskFlags): Promise<void> {
  if (path === '-' && paths.includes('-')) {
    throw usage('Standard input can hold the query or the rows, but not both.');
  }
  const { spec: saved, body } = await readQuestion(path);
  const savedParameters = saved.list_parameters ?? {};
  if (!isObject(savedParameters)) throw usage(`${path}: list_parameters must be an object.`);
  const { parameters: named, printing: usual } = await requestOf(given, savedParameters);
  const parameters = given.sort ? withReferenceSort(named, saved.references) : named;
  if (given.listAll && !given.limit) delete parameters.page_size;
  const spec = { ...saved, list_parameters: parameters };
  const onStore = given.db !== undefined;
  const flags = {
    ...given,
    namespace: given.namespace ?? (onStore && body ? namespaceOf(body) : undefined),
  };
  const printing = { ...usual, question: { paths, flags, parameters, spec } };
  await withSource(paths, flags, async (source) => {
    if (flags.explain) return printExplanation(await source.explainQuery(spec), printing);
    const response = await source.query(spec);
    if (body && isDocument(outputTypeOf(flags))) {
      const asked = Object.keys(parameters).length > 0 ? spec : saved;
      const answered = { ...body.spec, query_spec: asked, query_response: response };
      await printObject({ ...body, spec: answered }, flags);
    } else await printResponse(response, printing);
    await noteDoubts(
      isEmpty(response),
      () => source.explainQuery(spec),
      () => source.warnings(spec),
    );
  });
}
