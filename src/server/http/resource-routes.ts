// The routes of each kind, and the extra routes for tenants and for batches.
import { masker, parseMask } from '../../mask/read-mask.js';
import { createAs, deleteAs, updateAs } from '../auth/writer.js';
import { Code, TrommelError } from '../../errors.js';
import type { Reads } from '../../engine/api.js';
import type { Kind, Operation } from '../../kinds/kind.js';
import { AS_TEXT } from '../../json/json-text.js';
import { Fields } from '../../plan/fields.js';
import { isObject, type JsonObject } from '../../value/json.js';
import { namespaceOf } from '../../value/namespace.js';
import { quote } from '../../value/path.js';
import { shown } from '../../wording.js';
import { documentEndpoint } from './document-routes.js';
import { etagOf } from './etag.js';
import { listBody, nestedBody, objectBody, type ResponseBody } from './response-body.js';
import { DELETE_PARAMETERS, GET_PARAMETERS, LIST_PARAMETERS } from './query-string.js';
import {
  handleOf,
  listSchema,
  NAMESPACE_PATH,
  objectSchema,
  schemaRef,
  type Call,
  type Endpoint,
  type Route,
} from './route.js';
import { refuseStrayCondition, updateOf } from './update-request.js';
import { createBatch, writeRoutes } from './write-routes.js';

type Runs = Partial<Record<Operation, (call: Call) => Promise<ResponseBody>>>;

/** An object by its uuid, among all that a list would show: propagated ones too. */
export async function findListed(
  reads: Reads,
  kind: string,
  uuid: string,
  { parameters, read }: Call,
): Promise<JsonObject> {
  const { list } = await reads.list(
    kind,
    { ...parameters, filter: `uuid == ${quote(uuid)}` },
    read,
  );
  const [found] = list!.objects;
  if (found) return found;
  throw new TrommelError(Code.NOT_FOUND, 'NOT_FOUND', `There is no ${kind} ${shown(uuid)}.`);
}

/** An object under the request's mask, with the ETag of the whole. */
function shownWithTag({ parameters, replyHeaders }: Call, object: JsonObject): ResponseBody {
  replyHeaders.etag = etagOf(object);
  return objectBody(masker(parseMask((parameters.mask as string | undefined) ?? ''))(object));
}

const update = async (call: Call, kind: string): Promise<ResponseBody> =>
  shownWithTag(call, await updateAs(call, kind, ...updateOf(call)));

/** Nothing here reads the objects of the page, so they may stay the text that the store holds. */
async function list(call: Call, kind: string): Promise<ResponseBody> {
  const reads = handleOf(call);
  const read = { ...call.read, [AS_TEXT]: reads.list };
  return listBody(await reads.list(kind, call.parameters, read));
}

const usualRuns = (kind: string): Runs => ({
  list: (call) => list(call, kind),
  get: async (call) => shownWithTag(call, await handleOf(call).get(kind, call.uuid, call.read)),
  create: async (call) => objectBody(await createAs(call, kind, call.body)),
  update: (call) => update(call, kind),
  async delete(call) {
    refuseStrayCondition(call, '?delete_parameters.if');
    await deleteAs(call, kind, call.uuid, call.parameters);
    return objectBody({});
  },
});

function routesOf(of: Kind, path: string, runs: Runs): Route[] {
  const { kind, listType, operations } = of;
  const response = schemaRef(kind);
  const updateBody = objectSchema({ object: response, request: schemaRef('api.UpdateRequest') }, [
    'object',
  ]);
  // Any caller may create keys, a read-only one too.
  const bodyBytes = kind === 'APIKey' ? ('maxKeyBytes' as const) : undefined;
  const described = {
    list: { parameters: LIST_PARAMETERS, response: schemaRef(listType) },
    get: { parameters: GET_PARAMETERS, response, single: true },
    create: { body: schemaRef(`new.${kind}`), response, writes: true, bodyBytes },
    update: { body: updateBody, response, writes: true },
    delete: {
      parameters: DELETE_PARAMETERS,
      response: objectSchema({}),
      writes: true,
      strayBody: true,
    },
  };
  const to = (verb: Operation): Endpoint | undefined => {
    const run = runs[verb];
    if (!run || !operations.includes(verb)) return undefined;
    const id = `${verb}${path.startsWith(NAMESPACE_PATH) ? '' : 'Own'}${kind}`;
    const usual = { id, summary: `${kind}: ${verb}`, ...described[verb], run };
    return { ...usual, ...(verb === 'create' && documentEndpoint(of)) };
  };
  return [
    { path, tag: kind, methods: { GET: to('list'), POST: to('create'), PATCH: to('update') } },
    { path: `${path}/{uuid}`, tag: kind, methods: { GET: to('get'), DELETE: to('delete') } },
  ];
}

const everywhere = ({ engine, caller }: Call): Reads => engine.everywhere({ caller });

const TENANT_RUNS: Runs = {
  async list(call) {
    return listBody(await everywhere(call).list('Tenant', call.parameters, call.read));
  },
  async get(call) {
    const tenant = await findListed(everywhere(call), 'Tenant', call.uuid, {
      ...call,
      parameters: {},
    });
    return shownWithTag(call, tenant);
  },
  async update(call) {
    const object = new Fields(call.body.object, ['uuid'], 'object', true);
    const uuid = object.text('uuid');
    if (uuid === undefined) throw object.wrong('uuid', 'the uuid of a tenant');
    const tenant = await findListed(everywhere(call), 'Tenant', uuid, call);
    return update({ ...call, namespace: namespaceOf(tenant)! }, 'Tenant');
  },
};

async function createNotifications(call: Call): Promise<ResponseBody> {
  const { body } = call;
  const bodies = isObject(body.spec) ? body.spec.notifications : undefined;
  const stored = await createBatch(call, 'Notification', bodies, 'spec.notifications');
  const echo = { ...body, tenant_meta: { namespace: call.namespace } };
  return nestedBody(echo, ['spec', 'notifications'], stored);
}

function batchRoute(): Route {
  const batchOf = (name: string): JsonObject => {
    const notifications = listSchema(schemaRef(name));
    return objectSchema({ spec: objectSchema({ notifications }, ['notifications']) }, ['spec']);
  };
  const POST = {
    id: 'createNotificationBatch',
    summary: 'Creates every notification, or none',
    body: batchOf('new.Notification'),
    response: batchOf('Notification'),
    writes: true,
    run: createNotifications,
  };
  return { path: `${NAMESPACE_PATH}/batch/notifications`, tag: 'Notification', methods: { POST } };
}

export function resourceRoutes(kind: Kind): Route[] {
  return [
    ...routesOf(kind, `${NAMESPACE_PATH}/${kind.path}`, usualRuns(kind.kind)),
    ...writeRoutes(kind),
    ...(kind.kind === 'Tenant' ? routesOf(kind, '/v1/tenants', TENANT_RUNS) : []),
    ...(kind.kind === 'Notification' ? [batchRoute()] : []),
  ];
}
