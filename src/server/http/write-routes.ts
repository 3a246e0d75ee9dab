// The writes of a handle beyond create, update and delete, each as `POST {ns}/{kind}:{call}`.
import type { UpdateManyRequest } from '../../engine/api.js';
import { invalid } from '../../errors.js';
import type { Kind, Operation } from '../../kinds/kind.js';
import { Fields } from '../../plan/fields.js';
import { isObject, type Json, type JsonObject } from '../../value/json.js';
import { auditOfEach, CARRIES_RIGHTS, createManyAs, upsertAs } from '../auth/writer.js';
import { nestedBody, objectBody, objectsBody, type ResponseBody } from './response-body.js';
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

/** Creates every object of the list at `field`, or none. */
export async function createBatch(
  call: Call,
  kind: string,
  bodies: Json | undefined,
  field: string,
): Promise<ResponseBody> {
  if (!Array.isArray(bodies) || !bodies.every(isObject)) {
    throw invalid('INVALID_BODY', `${field} must be a list of ${kind} objects.`, { field });
  }
  const { maxBatchSize } = call.limits;
  if (bodies.length > maxBatchSize) {
    const message = `The batch has more than ${maxBatchSize} objects (limit maxBatchSize).`;
    throw invalid('LIMIT_EXCEEDED', message, { field });
  }
  return objectsBody(await createManyAs(call, kind, bodies));
}

/** A filter, mask or condition that was ignored would make the write change more than was meant. */
function refuseAllButBody({ query, precondition }: Call): void {
  if (query === '' && !precondition) return;
  const message = 'This route takes only a body: no query string, and no If-Match.';
  throw invalid('INVALID_PARAMETER', message);
}

type Write = Omit<Extract<Endpoint, { open?: false }>, 'id' | 'summary'> & {
  readonly needs: readonly Operation[];
};

const TEXTS = listSchema({ type: 'string' });
const FILTER = { anyOf: [{ type: 'string' }, TEXTS] };
const BY_PATH = { type: 'object', additionalProperties: true };
const COUNT = objectSchema({ count: { type: 'integer' } }, ['count']);

function writesOf(kind: string): Record<string, Write> {
  const batchOf = (name: string): JsonObject =>
    objectSchema({ objects: listSchema(schemaRef(name)) }, ['objects']);
  /** The engine checks the body, and refuses any member that it does not know. */
  const filtered = (method: 'updateMany' | 'deleteMany', operation: 'UPDATE' | 'DELETE') =>
    async function (call: Call): Promise<ResponseBody> {
      const request = call.body as unknown as UpdateManyRequest;
      const options = auditOfEach(call, operation, kind);
      return objectBody(await handleOf(call)[method](kind, request, options));
    };
  return {
    createMany: {
      needs: ['create'],
      body: batchOf(`new.${kind}`),
      response: batchOf(kind),
      async run(call) {
        new Fields(call.body, ['objects'], '', false);
        const created = await createBatch(call, kind, call.body.objects, 'objects');
        return nestedBody({}, ['objects'], created);
      },
    },
    upsert: {
      needs: ['create', 'update'],
      body: objectSchema({ object: schemaRef(kind), on: TEXTS }, ['object', 'on']),
      response: schemaRef(kind),
      async run(call) {
        const given = new Fields(call.body, ['object', 'on'], '', false);
        const { object, on } = call.body;
        if (!isObject(object)) throw given.wrong('object', 'the object to create or update');
        return objectBody(await upsertAs(call, kind, object, on as string[]));
      },
    },
    updateMany: {
      needs: ['update'],
      body: objectSchema({ filter: FILTER, set: BY_PATH, add: BY_PATH, remove: BY_PATH }, [
        'filter',
      ]),
      response: COUNT,
      scans: true,
      run: filtered('updateMany', 'UPDATE'),
    },
    deleteMany: {
      needs: ['delete'],
      body: objectSchema({ filter: FILTER }, ['filter']),
      response: COUNT,
      scans: true,
      run: filtered('deleteMany', 'DELETE'),
    },
  };
}

export function writeRoutes({ kind, path, operations }: Kind): Route[] {
  return Object.entries(writesOf(kind)).map(([name, { needs, run, ...write }]) => {
    const POST: Endpoint = {
      ...write,
      id: `${name}Of${kind}`,
      summary: `${kind}: ${name}`,
      writes: true,
      run(call: Call) {
        refuseAllButBody(call);
        return run(call);
      },
    };
    const has = !CARRIES_RIGHTS.includes(kind) && needs.every((each) => operations.includes(each));
    return { path: `${NAMESPACE_PATH}/${path}:${name}`, tag: kind, methods: has ? { POST } : {} };
  });
}
