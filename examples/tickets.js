// A ticket app on Fastify and SQLite. Customers see their own tickets, without the staff's notes.
import Fastify from 'fastify';
import { createEngine, defineKind, filter, TrommelError } from 'trommel';
import { httpStatusOf } from 'trommel/http';
import { sqlite } from 'trommel/sqlite';
import { z } from 'zod';

const spec = z.object({
  customer: z.string(),
  status: z.enum(['open', 'closed']),
  notes: z.string().optional(),
});
const Ticket = defineKind({ kind: 'Ticket', schema: z.object({ spec }) });
const storage = sqlite(process.env.DB ?? 'tickets.db');
const engine = await createEngine({ storage, kinds: [Ticket], builtInKinds: false });

// A real app would take the user from its session.
const userOf = (request) => request.headers['x-user'] ?? 'guest';

function ticketsOf(request) {
  const name = userOf(request);
  const rule =
    name === 'staff' ? {} : { filter: filter`spec.customer == ${name}`, hide: ['spec.notes'] };
  const caller = { name, source: 'app', reach: [{ namespace: 'acme', ...rule }] };
  return engine.namespace('acme', { caller });
}

const app = Fastify();
app.addHook('onClose', () => engine.close());
app.setErrorHandler((error, request, reply) => {
  if (!(error instanceof TrommelError)) throw error;
  const status = error.reason === 'CONDITION_FAILED' ? 409 : httpStatusOf(error);
  return reply.code(status).send({ message: error.message });
});

// Whatever filter a customer sends, it is applied within their rule.
app.get('/tickets', async (request) => {
  const { filter, cursor = 'start' } = request.query;
  const parameters = { filter, page_cursor: cursor, page_size: 20, total: true };
  const { list, count_response } = await ticketsOf(request).list('Ticket', parameters);
  return {
    tickets: list.objects,
    total: count_response.count,
    next: list.response.next_page_cursor,
  };
});

app.post('/tickets', (request) => {
  const spec = { customer: userOf(request), status: 'open' };
  return ticketsOf(request).create('Ticket', { meta: { name: request.body?.title }, spec });
});

// `seen` is the update_time of the copy that the user edited.
app.patch('/tickets/:uuid', (request) => {
  const { seen = '', ...spec } = request.body ?? {};
  const update_mask = Object.keys(spec)
    .map((key) => `spec.${key}`)
    .join();
  const options = { update_mask, if: filter`meta.update_time == ${seen}` };
  return ticketsOf(request).update('Ticket', { uuid: request.params.uuid, spec }, options);
});

console.log(
  `Listening on ${await app.listen({ port: process.env.PORT ?? 8080, host: '127.0.0.1' })}`,
);
process.on('SIGTERM', () => app.close());
