// The API under /api in Express, with keys and tokens.
import express from 'express';
import { createEngine } from 'trommel';
import { createHandler, createKey, toNodeListener } from 'trommel/http';
import { findings } from 'trommel/testing';

const engine = await createEngine();
await engine.load('Finding', findings(1000));
const { key, secret } = await createKey(engine, { namespace: 'acme' });
console.log(`key: ${key}\nsecret: ${secret}`);

const app = express();
// Express strips the prefix. The handler reads bodies itself, so it goes before any body parser.
app.use('/api', toNodeListener(await createHandler(engine)));
app.use(express.json());
app.get('/', (request, response) => response.send('The rest of the site\n'));

const server = app.listen(process.env.PORT ?? 8080, '127.0.0.1', () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});
