import { RE2JS } from 're2js';
import type { Limits } from '../limits.js';
import { longerThan } from '../value/text.js';

/** A compiled `matches` pattern. */
export interface Regex {
  /** Searches anywhere in the text, in time linear in its length. */
  readonly test: (text: string) => boolean;
  /**
   * What a matching text must hold: from each inner list, at least one of its literals. Literals are
   * lower-case ASCII, and the text may hold them in any case, U+212A for `k` and U+017F for `s`
   * included. Empty when nothing is known.
   */
  readonly required: readonly (readonly string[])[];
}

/** Compiles a pattern that the parser has accepted. */
export function compileRegex(pattern: string): Regex {
  const program = RE2JS.compile(pattern);
  return { test: (text) => program.test(text), required: [] };
}

/** Why a pattern is refused, if it is. */
export function regexFault(
  pattern: string,
  limits: Limits,
): { limit: 'regexBytes' | 'regexProgram' } | { syntax: string } | undefined {
  if (longerThan(pattern, limits.regexBytes)) return { limit: 'regexBytes' };
  try {
    const size = RE2JS.compile(pattern).programSize();
    return size > limits.regexProgram ? { limit: 'regexProgram' } : undefined;
  } catch (error) {
    return { syntax: (error as Error).message };
  }
}
