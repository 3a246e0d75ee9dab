import type { Database } from './database.js';
import { Code, TrommelError } from '../errors.js';
import type { Catalogue, Kind, Operation } from '../kinds/kind.js';
import type { Limits } from '../limits.js';
import type { EngineOptions } from './api.js';

/** What all parts of one engine share. */
export interface Context {
  readonly database: Database;
  readonly kinds: Catalogue;
  readonly limits: Limits;
  readonly typePackage: string | undefined;
  readonly onQuery: EngineOptions['onQuery'];
  /** Set once `close` is called. Nothing new may start then. */
  closed: boolean;
  now(): Date;
  newUuid(time: Date): string;
}

/** The kind of that name, if it has the operation. */
export function kindFor({ kinds }: Context, name: string, operation: Operation): Kind {
  const kind = kinds.get(name);
  if (kind.operations.includes(operation)) return kind;
  const message = `${name} has no ${operation} operation.`;
  throw new TrommelError(Code.UNIMPLEMENTED, 'UNSUPPORTED_OPERATION', message);
}

export function checkOpen({ closed }: Context): void {
  if (closed) throw new TrommelError(Code.FAILED_PRECONDITION, 'CLOSED', 'The engine is closed.');
}
