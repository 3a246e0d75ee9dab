import { Fields } from '../plan/fields.js';
import type { JsonObject } from '../value/json.js';
import type { ReadOptions, Transaction } from './api.js';

/** The key of an option of `updateMany` and `deleteMany`. Both builds of the package share it. */
export const WITH_EACH = Symbol.for('trommel.withEach');

export interface BulkOptions extends Pick<ReadOptions, 'signal'> {
  /** Is given each object, as updated or as it was deleted. Its writes are stored with that object's. */
  readonly [WITH_EACH]?: (transaction: Transaction, object: JsonObject) => Promise<void>;
}

const READ = ['signal', 'borrow', 'lenient'] as const;

/** Reads the options of a call that can be aborted. A signal of any realm or library will do. */
export function abortable<Name extends string>(
  options: unknown,
  names: readonly (Name | 'signal')[],
  lenient = false,
): Fields<Name | 'signal'> {
  const given = new Fields(options, names, '', lenient);
  const signal = (options as ReadOptions | undefined)?.signal ?? undefined;
  if (signal === undefined || typeof signal.addEventListener === 'function') return given;
  throw given.wrong('signal', 'an AbortSignal');
}

/** Checks a read's options. An ignored `caller` or `mask` would show more than was meant. */
export function readOptions<Name extends string = never>(
  options: ReadOptions | undefined,
  ...more: Name[]
): Fields<Name | (typeof READ)[number]> {
  return abortable(options, [...READ, ...more], options?.lenient === true);
}
