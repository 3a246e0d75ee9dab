import { Code, TrommelError } from '../../errors.js';
import { kindNamed, kindNames } from '../../files/kind-names.js';
import type { Operation } from '../../kinds/kind.js';
import type { ListParameters } from '../../plan/request.js';
import type { ListResponse } from '../../plan/response.js';
import { isObject, type JsonObject } from '../../value/json.js';
import { isNamespace } from '../../value/namespace.js';
import { parseJson } from '../../value/parse-json.js';
import { quote } from '../../value/path.js';
import { didYouMean, shown } from '../../wording.js';
import { readCatalogue, readDocuments } from '../documents.js';
import { usage } from '../failure.js';
import { listsRows, type ListFlags } from '../list-flags.js';
import { printObject, printResponse, printRows } from '../output/print.js';
import { joinPages, pagesOf } from '../pages.js';
import { requestOf } from '../request.js';
import { Client, type ClientFlags } from './client.js';
import { resolveProfile, type CredentialFlags } from './credentials.js';

interface ApiFlags extends ListFlags, CredentialFlags, ClientFlags {
  readonly kinds?: string;
  readonly uuid?: string;
  readonly name?: string;
  readonly data?: string;
  readonly fieldMask?: string;
  readonly force?: boolean;
}

/** One kind in one namespace of one server. */
interface Collection {
  readonly client: Client;
  readonly path: string;
  /** Absent for tenants, which are in none. */
  readonly namespace: string | undefined;
}

/** A kind's segment in a URL. One that only the server knows is given as that segment. */
async function segmentOf({ resource, kinds }: ApiFlags): Promise<string> {
  if (!resource) throw usage('Name the kind with -r, such as -r Finding.');
  if (/^quer(?:y|ies)$/i.test(resource)) return 'queries';
  const catalogue = await readCatalogue(kinds);
  const kind = kindNamed(kindNames(catalogue), resource);
  if (kind !== undefined) return catalogue.get(kind).path;
  if (/^[a-z][a-z\d-]*$/.test(resource)) return resource;
  const names = Array.from(catalogue, (known) => known.kind);
  throw usage(
    `There is no kind ${shown(resource)}.${didYouMean(resource, names)} For a kind that only the server knows, give its segment of the URL, as in -r tickets, or give --kinds.`,
  );
}

async function collectionOf(flags: ApiFlags): Promise<Collection> {
  const segment = await segmentOf(flags);
  const profile = await resolveProfile(flags);
  const client = new Client(profile, flags);
  if (segment === 'tenants') return { client, path: '/v1/tenants', namespace: undefined };
  const namespace = flags.namespace ?? profile.namespace;
  if (namespace === undefined) throw usage('Name the namespace with -n.');
  if (!isNamespace(namespace)) throw usage(`${shown(namespace)} is not the name of a namespace.`);
  return { client, namespace, path: `/v1/namespaces/${namespace}/${segment}` };
}

function queryString(prefix: string, parameters: object): string {
  const pairs = (name: string, value: unknown): string[][] => {
    if (value === undefined) return [];
    if (!isObject(value)) return [[name, String(value)]];
    return Object.entries(value).flatMap(([key, member]) => pairs(`${name}.${key}`, member));
  };
  return `?${new URLSearchParams(pairs(prefix, parameters))}`;
}

async function list({ client, path }: Collection, asked: ListParameters): Promise<ListResponse> {
  return client.call('GET', path + queryString('list_parameters', asked));
}

/** The members of a response that were asked for. Some servers spell out the others. */
function askedOf(response: ListResponse, asked: ListParameters): ListResponse {
  const { list, count_response, summary_response } = response;
  const count = (asked.count || asked.total) && count_response ? { count_response } : {};
  if (listsRows(asked)) return { list, ...count };
  if (!asked.summary) return { ...response, list: undefined, summary_response: undefined };
  if (summary_response) return { ...count, summary_response };
  throw usage('The server gave no summary. It may take only --group-aggregation-paths.');
}

async function printList(collection: Collection, flags: ApiFlags): Promise<void> {
  const { parameters, printing } = await requestOf(flags);
  const { limit, listAll } = flags;
  const ask = async (asked: ListParameters) => askedOf(await list(collection, asked), asked);
  if (!listsRows(parameters) || !(limit || listAll)) {
    return printResponse(await ask(parameters), printing);
  }
  const pages = pagesOf(ask, parameters, { limit, sortsByOffset: true });
  if (limit) return printResponse(await joinPages(pages), printing);
  let total = 0;
  async function* batches(): AsyncGenerator<JsonObject[]> {
    for await (const page of pages) {
      total = page.count_response?.count ?? total;
      yield page.list?.objects ?? [];
    }
  }
  await printRows(batches(), printing, parameters.total ? () => total : undefined);
}

async function uuidOf(collection: Collection, flags: ApiFlags): Promise<string | undefined> {
  const { name, resource } = flags;
  if (name === undefined) return flags.uuid;
  const { namespace } = collection;
  // A list also shows what ancestors propagate, which cannot be addressed from here.
  const here = namespace === undefined ? '' : ` and tenant_meta.namespace == ${quote(namespace)}`;
  const filter = `meta.name == ${quote(name)}${here}`;
  const found =
    (await list(collection, { filter, mask: 'uuid', page_size: 2 })).list?.objects ?? [];
  if (found.length === 1) return String(found[0]!.uuid);
  const named = `${resource} is named ${shown(name)}`;
  throw found.length === 0
    ? new TrommelError(Code.NOT_FOUND, 'NOT_FOUND', `No ${named}.`)
    : new TrommelError(
        Code.FAILED_PRECONDITION,
        'AMBIGUOUS_NAME',
        `More than one ${named}: use --uuid.`,
      );
}

async function objectPath(collection: Collection, flags: ApiFlags): Promise<string> {
  const uuid = await uuidOf(collection, flags);
  if (!uuid || /^\.\.?$/.test(uuid)) throw usage('Name the object with --uuid or --name.');
  return `${collection.path}/${encodeURIComponent(uuid)}`;
}

async function bodyOf({ data = '' }: ApiFlags): Promise<JsonObject> {
  let given: unknown[];
  if (data === '-' || data.startsWith('@')) given = await readDocuments(data.replace(/^@/, ''));
  else {
    try {
      given = [parseJson(data)];
    } catch (error) {
      throw usage(`--data is not JSON: ${(error as Error).message}. For a file, give @FILE.`);
    }
  }
  if (given.length === 1 && isObject(given[0])) return given[0];
  throw usage('--data must hold one object.');
}

async function updateBody(collection: Collection, flags: ApiFlags): Promise<JsonObject> {
  const given = await bodyOf(flags);
  const whole = isObject(given.object);
  const uuid = await uuidOf(collection, flags);
  return {
    object: { ...(whole ? (given.object as JsonObject) : given), ...(uuid && { uuid }) },
    request: {
      ...(whole && isObject(given.request) && given.request),
      ...(flags.fieldMask && { update_mask: flags.fieldMask }),
      ...(flags.force && { force: true }),
    },
  };
}

async function callOne(verb: Operation, collection: Collection, flags: ApiFlags): Promise<object> {
  const { client, path } = collection;
  if (verb === 'create') return client.call('POST', path, await bodyOf(flags));
  if (verb === 'update') return client.call('PATCH', path, await updateBody(collection, flags));
  const parameters = verb === 'get' ? { mask: flags.fieldMask } : { force: flags.force };
  const query = queryString(`${verb}_parameters`, parameters);
  return client.call(verb.toUpperCase(), (await objectPath(collection, flags)) + query);
}

export async function run(verb: Operation, flags: ApiFlags): Promise<void> {
  const collection = await collectionOf(flags);
  if (verb === 'list') return printList(collection, flags);
  // A table would cut a new key's secret short, and it is never shown again.
  const outputType = flags.outputType ?? (verb === 'create' ? 'json' : undefined);
  await printObject(await callOne(verb, collection, flags), { outputType });
}
