import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { inProject, startServer } from './processes.js';

test('the ticket app keeps customers to their own tickets, and refuses a stale edit', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'trommel-tickets-'));
  const app = await startServer([inProject('examples/tickets.js')], {
    PORT: '0',
    DB: join(folder, 'db'),
  });
  onTestFinished(() => app.stop().then(() => rmSync(folder, { recursive: true })));
  async function send(user, method, path, body) {
    const headers = { 'x-user': user, ...(body && { 'content-type': 'application/json' }) };
    const response = await fetch(`${app.url}/tickets${path}`, {
      method,
      headers,
      body: JSON.stringify(body),
    });
    return { status: response.status, ...(await response.json()) };
  }
  const search = (user, filter) => send(user, 'GET', `?${new URLSearchParams({ filter })}`);

  const { uuid, meta } = await send('ann', 'POST', '', { title: 'No sound' });
  await send('bob', 'POST', '', { title: 'No picture' });
  const noted = await send('staff', 'PATCH', `/${uuid}`, {
    seen: meta.update_time,
    notes: 'Unplugged',
  });
  expect((await search('staff', '')).total).toBe(2);
  const own = await search('ann', 'uuid exists or spec.customer == bob');
  expect([own.total, own.tickets[0].spec]).toEqual([1, { customer: 'ann', status: 'open' }]);
  expect((await search('ann', 'spec.notes exists')).total).toBe(0);
  expect((await search('ann', 'uuid exists) or (uuid exists')).status).toBe(400);

  const edit = async (user, seen, status) =>
    (await send(user, 'PATCH', `/${uuid}`, { seen, status })).status;
  expect(await edit('ann', meta.update_time, 'closed')).toBe(409);
  expect(await edit('ann', noted.meta.update_time, 'lost')).toBe(400);
  expect(await edit('bob', noted.meta.update_time, 'closed')).toBe(404);
  expect(await edit('ann', noted.meta.update_time, 'closed')).toBe(200);
});
