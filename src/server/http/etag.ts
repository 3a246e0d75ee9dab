import { createHash } from 'node:crypto';
import { Code, TrommelError } from '../../errors.js';
import type { JsonObject } from '../../value/json.js';
import type { WriterContext } from '../auth/writer.js';
import { ETAG_MISMATCH } from './error-body.js';

/** A digest of all that the caller sees of an object, whatever the mask and the encoding. */
export function etagOf(object: JsonObject): string {
  return `"${createHash('sha256').update(JSON.stringify(object)).digest('base64url').slice(0, 22)}"`;
}

/** The check that an `If-Match` header asks for. A proxy that compresses may have marked the tag weak. */
export function preconditionOf(header: string | null): WriterContext['precondition'] {
  if (header === null) return undefined;
  const tags = header.split(',').map((tag) => tag.trim().replace(/^W\//, ''));
  return (stored) => {
    if (stored && (tags.includes('*') || tags.includes(etagOf(stored)))) return;
    const message = stored
      ? 'The object has changed since the ETag in If-Match was given. Read it again.'
      : 'If-Match needs the uuid of a stored object.';
    throw new TrommelError(Code.FAILED_PRECONDITION, ETAG_MISMATCH, message);
  };
}
