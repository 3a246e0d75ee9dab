/** The RPC status codes that Trommel uses. */
export const Code = {
  CANCELLED: 1,
  INVALID_ARGUMENT: 3,
  DEADLINE_EXCEEDED: 4,
  NOT_FOUND: 5,
  ALREADY_EXISTS: 6,
  PERMISSION_DENIED: 7,
  RESOURCE_EXHAUSTED: 8,
  FAILED_PRECONDITION: 9,
  ABORTED: 10,
  UNIMPLEMENTED: 12,
  INTERNAL: 13,
  UNAVAILABLE: 14,
  DATA_LOSS: 15,
  UNAUTHENTICATED: 16,
} as const;
export type Code = (typeof Code)[keyof typeof Code];

/** A place in a text. `offset` counts UTF-16 units from 0; `line` and `column` count from 1. */
export interface Position {
  readonly offset: number;
  readonly line: number;
  readonly column: number;
}

/** One wrong field of an object. */
export interface Violation {
  readonly field: string;
  readonly description: string;
}

export interface ErrorDetails {
  readonly position?: Position | undefined;
  /** The path of the parameter or field at fault. */
  readonly field?: string | undefined;
  readonly violations?: readonly Violation[] | undefined;
  /** How many objects an `updateMany` or a `deleteMany` had changed before it failed. */
  readonly count?: number | undefined;
  readonly cause?: unknown;
}

const BRAND = Symbol.for('trommel.error');

/** Every failure that Trommel reports. `code` and `reason` are stable; the message is for people. */
export class TrommelError extends Error {
  override readonly name = 'TrommelError';
  readonly code: Code;
  /** An UPPER_SNAKE_CASE name for the cause, such as `FILTER_SYNTAX`. */
  readonly reason: string;
  declare readonly position?: Position;
  declare readonly field?: string;
  declare readonly violations?: readonly Violation[];
  declare readonly count?: number;

  constructor(code: Code, reason: string, message: string, details: ErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    this.reason = reason;
    if (details.position) this.position = details.position;
    if (details.field !== undefined) this.field = details.field;
    if (details.violations) this.violations = details.violations;
    if (details.count !== undefined) this.count = details.count;
    Object.defineProperty(this, BRAND, { value: true });
  }

  /**
   * One program may load both the ES module and the CommonJS build, each with its own class.
   * Subclasses inherit this method, and get the ordinary test.
   */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (this !== TrommelError) return super[Symbol.hasInstance](value);
    return typeof value === 'object' && value !== null && BRAND in value;
  }
}

/** The commonest refusal: the caller sent something wrong. */
export function invalid(reason: string, message: string, details?: ErrorDetails): TrommelError {
  return new TrommelError(Code.INVALID_ARGUMENT, reason, message, details);
}

/** The refusal of a wrong option of an engine, a store or a server. `field` is the option's path. */
export function wrongOption(field: string, message: string, cause?: unknown): TrommelError {
  return invalid('INVALID_OPTION', message, { field, cause });
}

/** What anything that was thrown says. */
export function textOfError(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A failure of a store that has no more exact name. */
export function storeFailed(cause: unknown, what: string = textOfError(cause)): TrommelError {
  return new TrommelError(Code.UNAVAILABLE, 'STORE_FAILED', `The store failed: ${what}`, { cause });
}

/** Ends the work of an aborted request: `DEADLINE_EXCEEDED` for a timeout, else `CANCELLED`. */
export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (!signal?.aborted) return;
  const cause: unknown = signal.reason;
  if (cause instanceof TrommelError) throw cause;
  if (cause instanceof Error && cause.name === 'TimeoutError') {
    throw new TrommelError(Code.DEADLINE_EXCEEDED, 'TIMEOUT', 'The request timed out.', { cause });
  }
  throw new TrommelError(Code.CANCELLED, 'CANCELLED', 'The request was cancelled.', { cause });
}
