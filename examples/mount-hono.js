// The API under /api in Hono, with keys and tokens.
import { serve } from '@hono/node-server';
import { getConnInfo } from '@hono/node-server/conninfo';
import { Hono } from 'hono';
import { createEngine } from 'trommel';
import { createHandler, createKey } from 'trommel/http';
import { findings } from 'trommel/testing';

const engine = await createEngine();
await engine.load('Finding', findings(1000));
const { key, secret } = await createKey(engine, { namespace: 'acme' });
console.log(`key: ${key}\nsecret: ${secret}`);

const handler = await createHandler(engine, { basePath: '/api' });

const app = new Hono();
app.all('/api/*', (c) => handler(c.req.raw, { remoteAddress: getConnInfo(c).remote.address }));
app.get('/', (c) => c.text('The rest of the site\n'));

serve(
  { fetch: app.fetch, port: Number(process.env.PORT ?? 8080), hostname: '127.0.0.1' },
  (info) => {
    console.log(`Listening on http://127.0.0.1:${info.port}`);
  },
);
