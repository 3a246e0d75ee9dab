import { Validator } from '@seriousme/openapi-schema-validator';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { createEngine } from 'trommel';
import { createHandler } from 'trommel/http';
import { findings, projects } from 'trommel/testing';
import { describe, expect, test } from 'vitest';
import {
  ADMIN,
  at,
  bodyOf,
  keyBody,
  listing,
  names,
  queryOf,
  READER,
  reasonOf,
  startApi,
} from './api.js';

const Ticket = {
  kind: 'Ticket',
  schema: {
    $defs: { points: { type: 'integer' } },
    properties: {
      spec: {
        type: 'object',
        properties: { points: { $ref: '#/$defs/points' }, required: { type: 'boolean' } },
        required: ['points'],
      },
    },
  },
};
const ticket = { meta: { name: 't' }, spec: { points: 3 } };

describe('the authenticate hook', () => {
  const callers = {
    ann: { name: 'ann', source: 'ldap', grants: [{ namespace: 'acme', roles: [ADMIN] }] },
    bob: { name: 'bob', source: 'ldap', grants: [{ namespace: 'acme', roles: [READER] }] },
    slip: { name: 'eve', source: 'ldap', grants: [{ namespace: 'acme', roles: ADMIN }] },
  };
  const authenticate = (request) => callers[request.headers.get('authorization')?.slice(7)];

  test('takes the place of keys, under the same rules', async () => {
    const api = await startApi({ authenticate });
    const [ann, bob, slip, nobody] = ['ann', 'bob', 'slip', 'nobody'].map(api.withToken);
    const path = at('acme', 'projects');
    expect((await ann.post(path, bodyOf({}))).body.meta.created_by).toBe('ann@ldap');
    expect((await bob.get(at('acme', 'audit-logs'))).body.list.objects).toMatchObject([
      { spec: { claims: ['user=ann', 'provider=ldap'], remote_address: '192.0.2.1' } },
    ]);
    expect((await bob.post(path, bodyOf({}))).status).toBe(403);
    expect((await ann.get(at('acme.web', 'projects'))).status).toBe(403);
    expect((await nobody.get(path)).status).toBe(401);
    expect((await api.signIn({ key: 'k', secret: 's' })).status).toBe(501);
    expect((await ann.post(at('acme', 'api-keys'), keyBody([READER]))).status).toBe(501);
    expect(reasonOf(await slip.get(path))).toEqual([500, 'INTERNAL']);
    expect(api.logged.find(({ event }) => event === 'error').error.message).toMatch(/grants/);
  });

  test("serves a catalogue that is all the embedder's own", async () => {
    const api = await startApi({ authenticate }, { kinds: [Ticket], builtInKinds: false });
    const ann = api.withToken('ann');
    expect((await ann.post(at('acme', 'tickets'), ticket)).status).toBe(200);
    expect((await ann.post(at('acme', 'tickets'), { ...ticket, spec: {} })).status).toBe(400);
    expect(
      names(await ann.get(at('acme', `tickets${listing({ filter: 'spec.points > 2' })}`))),
    ).toEqual(['t']);
    expect((await ann.get(at('acme', 'findings'))).status).toBe(404);
  });
});

test('an admin key needs none of the built-in kinds', async () => {
  const adminKey = { key: 'k', secret: 's', namespace: 'acme' };
  const api = await startApi({ adminKey }, { kinds: [Ticket], builtInKinds: false });
  const admin = await api.withKey(adminKey);
  expect((await admin.post(at('acme', 'tickets'), ticket)).status).toBe(200);
});

test('a base path moves every route', async () => {
  const api = await startApi({ basePath: '/api/' });
  const statuses = ['/api/healthz', '/api/healthz/', '/healthz', '/apihealthz'].map(
    async (path) => (await api.send('GET', path)).status,
  );
  expect(await Promise.all(statuses)).toEqual([200, 200, 404, 404]);
});

test.each([
  [{ basepath: '/a' }, /Did you mean "basePath"/],
  [{ basePath: 'a' }, /basePath must be/],
  [{ keyDays: { min: 9, max: 8 } }, /keyDays.max/],
  [{ logRetentionDays: 0 }, /logRetentionDays/],
  [{ adminKey: { key: 'k', secret: '', namespace: 'a' } }, /both a key and a secret/],
  [{ authenticate() {}, signIn: {} }, /leave out signIn/],
  [{ signingKey: { certificate: 'x', privateKey: 'y' } }, /certificate is not readable/],
])('the options %j are refused', async (options, message) => {
  await expect(createHandler(await createEngine(), options)).rejects.toThrow(message);
});

describe('OpenAPI', async () => {
  const api = await startApi({}, { kinds: [Ticket] });
  const { body: document } = await api.send('GET', '/openapi.json');

  test('is valid 3.1, with an id of its own for each operation', async () => {
    const validator = new Validator();
    expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
    expect(validator.version).toBe('3.1');
    const ids = Object.values(document.paths)
      .flatMap(Object.values)
      .flatMap(({ operationId }) => operationId ?? []);
    expect(new Set(ids).size).toBe(ids.length);
    expect(Object.keys(document.paths['/v1/namespaces/{namespace}/audit-logs'])).toEqual([
      'parameters',
      'get',
    ]);
  });

  test('describes real requests and responses', async () => {
    const ajv = addFormats(new Ajv({ strict: false, inlineRefs: false, validateSchema: false }));
    ajv.addSchema({ components: document.components }, 'api');
    const faults = ({ content }, value) => {
      const schema = JSON.stringify(content['application/json'].schema).replaceAll('"#/', '"api#/');
      return ajv.validate(JSON.parse(schema), value) ? [] : ajv.errors;
    };
    await api.engine.load('Finding', findings(50));
    await api.engine.load('Project', projects());
    const admin = await api.as('acme');
    const { uuid } = await api.engine
      .namespace('acme')
      .create('SavedQuery', bodyOf({ kind: 'SavedQuery' }));
    const all = (parameters) => listing({ traverse: true, ...parameters });
    const references = [{ connect_to: 'spec.project_uuid', query_spec: { kind: 'Finding' } }];
    const query = queryOf({ kind: 'Project', list_parameters: { traverse: true }, references });
    const inAcme = (rest) => at('{namespace}', rest);
    const calls = [
      ['get', inAcme('findings'), all()],
      ['get', inAcme('projects'), all({ page_size: 2 })],
      ['get', inAcme('findings'), all({ mask: 'spec.level' })],
      [
        'get',
        inAcme('findings'),
        all({
          count: true,
          'group.aggregation_paths': 'spec.level',
          'group.unique_value_paths': 'uuid',
        }),
      ],
      ['get', inAcme('findings'), all({ filter: '(' })],
      ['post', inAcme('tickets'), '', ticket],
      ['post', inAcme('api-keys'), '', keyBody([READER])],
      ['post', inAcme('queries'), '', query],
      [
        'post',
        inAcme('batch/notifications'),
        '',
        { spec: { notifications: [bodyOf({ context: true })] } },
      ],
      ['get', inAcme('saved-queries/{uuid}/evaluate')],
      ['patch', inAcme('saved-queries'), '', { object: { uuid, meta: { tags: [] } } }],
      ['delete', inAcme('saved-queries/{uuid}')],
      ['get', inAcme('audit-logs')],
      ['get', inAcme('authentication-logs')],
      ['get', '/v1/tenants'],
      ['get', '/v1/auth'],
      ['post', '/v1/auth/api-key', '', { key: admin.pair.key, secret: admin.pair.secret }],
    ];
    for (const [method, template, search = '', body] of calls) {
      const { requestBody, responses } = document.paths[template][method];
      const path = template.replace('{namespace}', 'acme').replace('{uuid}', uuid) + search;
      const response = await admin.send(method.toUpperCase(), path, { body });
      expect([path, response.status]).toEqual([path, search.includes('filter') ? 400 : 200]);
      if (body) expect(faults(requestBody, body)).toEqual([]);
      const described = responses[response.status] ?? document.components.responses.Error;
      expect(faults(described, response.body)).toEqual([]);
    }
    const { requestBody } = document.paths[inAcme('tickets')].post;
    for (const spec of [{}, { points: 'many' }, { points: 1, required: 1 }]) {
      expect(faults(requestBody, { ...ticket, spec })).not.toEqual([]);
    }
  });
});
