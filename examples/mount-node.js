// The API under /api in a plain node:http server, with keys and tokens.
import { createServer } from 'node:http';
import { createEngine } from 'trommel';
import { createHandler, createKey, toNodeListener } from 'trommel/http';
import { findings } from 'trommel/testing';

const engine = await createEngine();
await engine.load('Finding', findings(1000));
const { key, secret } = await createKey(engine, { namespace: 'acme' });
console.log(`key: ${key}\nsecret: ${secret}`);

// Nothing here strips the prefix from the URL, so the handler is told of it.
const api = toNodeListener(await createHandler(engine, { basePath: '/api' }));

const server = createServer((request, response) => {
  if (request.url.startsWith('/api/')) api(request, response);
  else response.end('The rest of the site\n');
});
server.listen(process.env.PORT ?? 8080, '127.0.0.1', () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});
