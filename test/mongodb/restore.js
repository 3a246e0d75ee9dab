import { readFileSync } from 'node:fs';
import { BSON, MongoClient } from 'mongodb';

/**
 * Restores a dump in test/fixtures/stores into the empty database at `url`, and returns `url`. A line is
 * canonical Extended JSON: `{ collection, options, indexes }`, or `{ collection, document }` after it.
 */
export async function restore(name, url) {
  const dump = readFileSync(new URL(`../fixtures/stores/${name}`, import.meta.url), 'utf8');
  const client = new MongoClient(url);
  try {
    const database = client.db();
    for (const line of dump.trimEnd().split('\n')) {
      const { collection, options, indexes, document } = BSON.EJSON.parse(line, { relaxed: false });
      if (document) await database.collection(collection).insertOne(document);
      else {
        await database.command({ create: collection, ...options });
        await database.command({ createIndexes: collection, indexes });
      }
    }
  } finally {
    await client.close();
  }
  return url;
}
