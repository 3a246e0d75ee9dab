import { Code, invalid, TrommelError, wrongOption, type ErrorDetails } from './errors.js';
import { didYouMean, shown } from './wording.js';

/** The most that one request or object may hold. */
export interface Limits {
  /** UTF-8 bytes of a filter's text. */
  readonly filterBytes: number;
  /** Nesting of parentheses in a filter. */
  readonly filterDepth: number;
  /** Conditions in a filter. */
  readonly filterConditions: number;
  /** Paths, constants and calls in one expression. */
  readonly expressionTerms: number;
  /** Values in one `[…]` list. */
  readonly listValues: number;
  /** UTF-8 bytes of a regular expression. */
  readonly regexBytes: number;
  /** Instructions in a compiled regular expression. */
  readonly regexProgram: number;
  /** Paths in one sort, grouping or list of unique paths. */
  readonly listPaths: number;
  /** UTF-8 bytes of such a list. Every group's key repeats the paths. */
  readonly listPathBytes: number;
  /** UTF-8 bytes of a mask. */
  readonly maskBytes: number;
  /** `group_by_time.group_size`. */
  readonly groupSize: number;
  /** Nesting of references. */
  readonly referenceDepth: number;
  /** References in one query. */
  readonly references: number;
  /** Objects, uuids and unique values in one response. */
  readonly responseItems: number;
  /** Groups in one response. */
  readonly groups: number;
  /** Keys of `group` in one response that are too long for V8 to hash, and of one length. */
  readonly longKeys: number;
  /** Results of references in one response: one for each reference of each parent. */
  readonly referenceResults: number;
  /** UTF-8 bytes of one stored object's JSON. */
  readonly objectBytes: number;
  /** Nesting of one stored object, itself included. */
  readonly objectDepth: number;
  /** Characters in the uuid of a loaded row. */
  readonly uuidLength: number;
  /** Segments in the name of a namespace that a create brings into being. */
  readonly namespaceDepth: number;
  /** Memory for cached columns. Past it the least recently used go; nothing is refused. */
  readonly columnBytes: number;
}

const MiB = 1024 * 1024;

export const DEFAULT_LIMITS: Limits = Object.freeze({
  filterBytes: MiB,
  filterDepth: 64,
  filterConditions: 2000,
  expressionTerms: 100,
  listValues: 50_000,
  regexBytes: 4096,
  regexProgram: 5000,
  listPaths: 100,
  listPathBytes: 4096,
  maskBytes: 64 * 1024,
  groupSize: 100_000,
  referenceDepth: 8,
  references: 64,
  responseItems: 1_000_000,
  groups: 1_000_000,
  longKeys: 256,
  referenceResults: 1_000_000,
  objectBytes: 16 * MiB,
  objectDepth: 100,
  uuidLength: 16_000,
  namespaceDepth: 32,
  columnBytes: 384 * MiB,
});

const SUBJECTS: Record<Exclude<keyof Limits, 'columnBytes'>, string> = {
  filterBytes: 'The filter has more than # bytes',
  filterDepth: 'The filter nests parentheses more than # deep',
  filterConditions: 'The filter has more than # conditions',
  expressionTerms: 'An expression has more than # terms',
  listValues: 'A list in the filter has more than # values',
  regexBytes: 'The regular expression has more than # bytes',
  regexProgram: 'The regular expression compiles to more than # instructions',
  listPaths: 'The list has more than # paths',
  listPathBytes: 'The list of paths has more than # bytes',
  maskBytes: 'The mask has more than # bytes',
  groupSize: 'group_size is more than #',
  referenceDepth: 'References nest more than # deep',
  references: 'The query has more than # references',
  responseItems: 'The response would hold more than # objects, uuids and unique values',
  groups: 'The response would hold more than # groups',
  longKeys:
    'More than # groups have keys of one length over 16,383 characters, which only a summary can show',
  referenceResults: 'The response would hold more than # results of references',
  objectBytes: 'The object has more than # bytes of JSON',
  objectDepth: 'The object nests more than # deep',
  uuidLength: 'The uuid has more than # characters',
  namespaceDepth: 'The new namespace has more than # segments',
};

/** The defaults with the caller's changes, checked. */
export function resolveLimits(changes?: Partial<Limits>): Limits {
  if (!changes) return DEFAULT_LIMITS;
  const given = Object.entries<unknown>(changes).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    const field = `limits.${name}`;
    if (!Object.hasOwn(DEFAULT_LIMITS, name)) {
      const hint = didYouMean(name, Object.keys(DEFAULT_LIMITS));
      throw wrongOption(field, `There is no limit ${shown(name)}.${hint}`);
    }
    if (typeof value !== 'number' || !(value >= 0)) {
      const message = `${field} must be a number, 0 or more, not ${shown(value)}.`;
      throw wrongOption(field, message);
    }
  }
  return Object.freeze({ ...DEFAULT_LIMITS, ...Object.fromEntries(given) });
}

/** The refusal of something past a limit. It names the limit and its value. */
export function pastLimit(
  limits: Limits,
  name: keyof typeof SUBJECTS,
  details?: ErrorDetails,
): TrommelError {
  const message = `${SUBJECTS[name].replace('#', String(limits[name]))} (limit ${name}).`;
  return ['responseItems', 'groups', 'longKeys', 'referenceResults'].includes(name)
    ? new TrommelError(Code.RESOURCE_EXHAUSTED, 'RESPONSE_TOO_LARGE', message, details)
    : invalid('LIMIT_EXCEEDED', message, details);
}
