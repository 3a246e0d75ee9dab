// The kinds whose POST makes or takes a document. `src/sbom` does the work, and loads on first use.
import { invalid, TrommelError } from '../../errors.js';
import { isBuiltIn } from '../../kinds/catalogue.js';
import type { Kind } from '../../kinds/kind.js';
import { Pace } from '../../pace.js';
import { DOCUMENT_MEMBERS, DocumentRequest, ENUMS } from '../../sbom/request.js';
import { EXPORT_PARAMETERS, NOTICES_SPEC, SBOM_SPEC } from '../../sbom/request.js';
import { isObject, member, roughBytes, type Json, type JsonObject } from '../../value/json.js';
import { createAs, createWith } from '../auth/writer.js';
import { responseTooLarge } from './admission.js';
import { checkElements, checkShape } from './body-shape.js';
import { knownMembers, snakeCase, type Shape } from './parameter-names.js';
import { nestedBody, objectBody, type ResponseBody } from './response-body.js';
import { listSchema, objectSchema, schemaRef, type Call, type Endpoint } from './route.js';

/** A document may hold this many times the values of a body, and store this many times its bytes. */
const DOCUMENT_FACTOR = 2;

const SERVICES = {
  ExportedSBOM: { make: 'exportSbom', members: SBOM_SPEC, into: 'data' },
  ExportedVEX: { make: 'exportVex', members: SBOM_SPEC, into: 'data' },
  LicenseNoticesReport: { make: 'exportNotices', members: NOTICES_SPEC, into: 'contents' },
} as const;

const shapeOf = (names: readonly string[]): Shape =>
  Object.fromEntries(
    names.map((name) => [
      name,
      name === 'export_parameters' ? shapeOf(EXPORT_PARAMETERS) : undefined,
    ]),
  );

const objectAt = (body: JsonObject, key: string): JsonObject =>
  isObject(body[key]) ? body[key] : {};

const without = (object: JsonObject, names: readonly string[]): JsonObject =>
  Object.fromEntries(Object.entries(object).filter(([key]) => !names.includes(snakeCase(key))));

/** What a service reads of the body. A `spec` of the wrong type is left for the kind's schema. */
const specOf = ({ body, warnings }: Call, names: readonly string[]): Json =>
  knownMembers(objectAt(body, 'spec'), shapeOf(names), 'spec', warnings);

/** Base64 takes three bytes at a time, so a part may leave some to the next. */
function* inBase64(parts: readonly string[]): Iterable<string> {
  let left = Buffer.alloc(0);
  for (const part of parts) {
    const bytes = Buffer.concat([left, Buffer.from(part)]);
    const end = bytes.length - (bytes.length % 3);
    left = bytes.subarray(end);
    yield bytes.toString('base64', 0, end);
  }
  yield left.toString('base64');
}

/** A JSON string, from parts that are escaped as they are sent. */
const textBody = (parts: readonly string[]): ResponseBody =>
  function* () {
    yield '"';
    for (const part of parts) yield JSON.stringify(part).slice(1, -1);
    yield '"';
  };

/** The record as it is stored, or as it was sent if the caller may not write its kind. */
async function storeIfAllowed(call: Call, kind: string, record: JsonObject): Promise<JsonObject> {
  try {
    return await createAs(call, kind, record);
  } catch (error) {
    if (!(error instanceof TrommelError) || error.reason !== 'OUT_OF_REACH') throw error;
    return { ...without(record, ['uuid']), tenant_meta: { namespace: call.namespace } };
  }
}

async function exportDocument(call: Call, kind: Kind): Promise<ResponseBody> {
  const { make, members, into } = SERVICES[kind.kind as keyof typeof SERVICES];
  const { engine, body, namespace, caller, signal, limits } = call;
  const meta = objectAt(body, 'meta');
  const request = {
    meta: knownMembers(
      meta,
      shapeOf(['name', 'parent_kind', 'parent_uuid']),
      'meta',
      call.warnings,
    ),
    spec: specOf(call, members),
  } as object;
  if (!new DocumentRequest(request, members).selection) {
    return objectBody(await createAs(call, kind.kind, body));
  }
  const service = (await import('../../sbom/export.js'))[make];
  const { parts, name, context } = await service(engine, request, { namespace, caller, signal });
  const pace = new Pace(signal);
  const document: string[] = [];
  let bytes = 0;
  for (const part of into === 'contents' ? inBase64(parts) : parts) {
    bytes += Buffer.byteLength(part);
    if (bytes > limits.maxResponseBytes) throw responseTooLarge(limits, 'Select fewer packages.');
    document.push(part);
    await pace.rest();
  }
  const record = await storeIfAllowed(call, kind.kind, {
    ...body,
    meta: { ...meta, name: meta.name || name },
    spec: without(objectAt(body, 'spec'), [into]),
    ...(kind.context && { context: body.context ?? context }),
  });
  return nestedBody(record, ['spec', into], textBody(document));
}

/** A licence's text, or the document's identifier, may be stored again with every component. */
function storeCounter({ limits }: Call): (bodies: readonly object[]) => void {
  const most = DOCUMENT_FACTOR * limits.maxBodyBytes;
  let bytes = 0;
  return (bodies) => {
    if ((bytes += roughBytes(bodies)) <= most) return;
    const message = `The document's components would take more than ${most} bytes (limit maxBodyBytes, times ${DOCUMENT_FACTOR} for a document).`;
    throw invalid('LIMIT_EXCEEDED', message);
  };
}

async function importDocument(call: Call, { kind }: Kind): Promise<ResponseBody> {
  const { engine, body, namespace, caller, signal, limits } = call;
  const sbom = await import('../../sbom/import/index.js');
  const pace = new Pace(signal);
  const text = await sbom.documentIn(specOf(call, DOCUMENT_MEMBERS), limits.maxBodyBytes, pace);
  if (text === undefined) return objectBody(await createAs(call, kind, body));
  const shape = {
    depth: engine.limits.objectDepth,
    values: DOCUMENT_FACTOR * limits.maxBodyValues,
    limit: `maxBodyValues, times ${DOCUMENT_FACTOR} for a document`,
    uncopied: true,
  };
  await pace.run((/^\s*</.test(text) ? checkElements : checkShape)(text, shape));
  const parsed = await pace.run(sbom.parseSbom(text, undefined));
  if (parsed.components.length > limits.maxImportComponents) {
    const message = `The document has more than ${limits.maxImportComponents} components (limit maxImportComponents).`;
    throw invalid('LIMIT_EXCEEDED', message);
  }
  const record = { ...body, spec: without(objectAt(body, 'spec'), DOCUMENT_MEMBERS) };
  const target = { engine, namespace, caller, signal };
  return objectBody(
    await createWith(call, kind, (transaction) =>
      sbom.storeImport({ ...target, willStore: storeCounter(call) }, transaction, parsed, record),
    ),
  );
}

const TEXT = { type: 'string' };

function schemaOfMember(name: string): JsonObject {
  if (name === 'export_parameters') return membersSchema(EXPORT_PARAMETERS);
  if (name === 'package_version_uuids') return listSchema(TEXT);
  if (/^(?:include|hide)_/.test(name)) return { type: 'boolean' };
  if (/^contents$|_bytes$/.test(name)) return { ...TEXT, contentEncoding: 'base64' };
  const values = member(ENUMS as unknown as JsonObject, name) as string[] | undefined;
  return values ? { anyOf: [{ ...TEXT, examples: values }, { type: 'integer' }] } : TEXT;
}

const membersSchema = (names: readonly string[]): JsonObject => ({
  ...objectSchema(Object.fromEntries(names.map((name) => [name, schemaOfMember(name)]))),
  additionalProperties: true,
});

const IMPORTED = ['identifier', 'version', 'main_component_purl', 'supplier_name'];

/** What the POST of such a kind has in place of an ordinary create's. */
export function documentEndpoint(
  kind: Kind,
): Partial<Extract<Endpoint, { open?: false }>> | undefined {
  if (!isBuiltIn(kind)) return undefined;
  const withSpec = (names: readonly string[]): JsonObject => ({
    allOf: [schemaRef(kind.kind), objectSchema({ spec: membersSchema(names) })],
  });
  if (kind.kind === 'ImportedSBOM') {
    return {
      summary: 'Stores a CycloneDX or SPDX document as a project, a package and its dependencies',
      body: withSpec(DOCUMENT_MEMBERS),
      response: withSpec(IMPORTED),
      scans: true,
      run: (call: Call) => importDocument(call, kind),
    };
  }
  if (!Object.hasOwn(SERVICES, kind.kind)) return undefined;
  const { members, into } = SERVICES[kind.kind as keyof typeof SERVICES];
  return {
    summary: `${kind.kind}: makes the document of the selected packages, in spec.${into}`,
    body: withSpec(members),
    response: withSpec([...members, into]),
    scans: true,
    run: (call: Call) => exportDocument(call, kind),
  };
}
