import { BSON, type Document } from 'mongodb';
import { invalid } from '../../src/errors.js';
import type { StoredRecord } from '../../src/storage/store.js';
import type { JsonObject } from '../../src/value/json.js';
import { namespaceOf } from '../../src/value/namespace.js';
import { shown } from '../../src/wording.js';
import {
  CURRENT,
  INDEXED_NAMESPACE,
  PROPAGATES,
  SCANNED_NAMESPACE,
  TEXT,
  VERSION,
} from './fields.js';
import { addMembers } from './form.js';
import { originalText, storedText } from './scalars.js';

export interface StoredDocument extends Document {
  _id: string;
}

/** MongoDB's 16 MiB, less room for the command that carries a document. */
const MOST_BYTES = 16_000_000;
/** No object with JSON this short comes near `MOST_BYTES`, so it need not be measured. */
const SURELY_FITS = 200_000;

/** The projection that `objectOf` needs. */
export const OBJECT = { _id: 0, [TEXT]: 1 };
/** The projection that `recordOf` needs. */
export const RECORD = { [VERSION]: 1, [TEXT]: 1 };

/** A record as MongoDB keeps it: the object's form for queries, and its JSON text as the truth. */
export function documentOf(key: string, version: number, object: JsonObject): StoredDocument {
  const document: StoredDocument = { _id: storedText(key), ...CURRENT };
  const namespace = namespaceOf(object);
  if (namespace !== undefined) {
    document[SCANNED_NAMESPACE] = document[INDEXED_NAMESPACE] = storedText(namespace);
  }
  if (object.propagate === true) document[PROPAGATES] = true;
  addMembers(document, object);
  document[VERSION] = version;
  const text = (document[TEXT] = JSON.stringify(object));
  const bytes = text.length + key.length > SURELY_FITS ? BSON.calculateObjectSize(document) : 0;
  if (bytes <= MOST_BYTES) return document;
  const message =
    `The object ${shown(key)} is too large for MongoDB: with the form that queries read it takes ` +
    `${bytes} bytes, and the most is ${MOST_BYTES}.`;
  throw invalid('LIMIT_EXCEEDED', message);
}

export function objectOf(document: Document): JsonObject {
  return JSON.parse(document[TEXT] as string) as JsonObject;
}

export function recordOf(document: Document): StoredRecord {
  const key = originalText(document._id as string);
  return { key, version: document[VERSION] as number, value: objectOf(document) };
}

/** The most bytes of keys that one command names. */
export const KEY_BYTES = 2_000_000;

/** No fewer bytes than some keys take in a BSON array. */
export function bytesOf(keys: Iterable<unknown>): number {
  let bytes = 0;
  for (const key of keys) bytes += 16 + (typeof key === 'string' ? Buffer.byteLength(key) : 4);
  return bytes;
}

/** Splits items into runs whose keys fit in one command. An item that is too large stands alone. */
export function* inCommands<T>(
  items: readonly T[],
  keysOf: (item: T) => Iterable<unknown>,
): Generator<T[]> {
  let run: T[] = [];
  let bytes = 0;
  for (const item of items) {
    const size = bytesOf(keysOf(item));
    if (run.length > 0 && bytes + size > KEY_BYTES) {
      yield run;
      [run, bytes] = [[], 0];
    }
    run.push(item);
    bytes += size;
  }
  if (run.length > 0) yield run;
}
