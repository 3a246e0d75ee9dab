import { RE2JS } from 're2js';
import { outlineOf, type Outline } from './regex-outline.js';
import { spellCharacter, type Required } from './regex-piece.js';

/** A compiled `matches` pattern. */
export interface Regex {
  /** Searches anywhere in the text, in time linear in its length. */
  readonly test: (text: string) => boolean;
  /**
   * What a matching text must hold: from each inner list, at least one of its literals. Literals are
   * lower-case ASCII, and the text may hold them in any case, U+212A for `k` and U+017F for `s`
   * included. Empty when nothing is known.
   */
  readonly required: Required;
}

/**
 * re2js's `test` builds a DFA of up to 8 MiB, which lives as long as its program. So only this many
 * patterns use it at a time. The others use a `matcher`, which is slower and builds none.
 */
const MOST_DFAS = 4;
/** A pattern that lost its DFA searches this many characters without one, so that swaps stay rare. */
const DISPLACED_WAIT = 16_384;
const withDfa = new Set<Pattern>();

/** A pattern that has been read, and is compiled when first needed. */
export class Pattern {
  readonly outline: Outline;
  #program: RE2JS | undefined;
  #regex: Regex | undefined;
  /** Characters left to search before it may displace another pattern's DFA. */
  #wait = 0;

  constructor(readonly text: string) {
    this.outline = outlineOf(text);
  }

  /** Throws re2js's error if the syntax is wrong. */
  get program(): RE2JS {
    return (this.#program ??= RE2JS.compile(this.text));
  }

  get regex(): Regex {
    return (this.#regex ??= { test: this.#search(), required: this.outline.required });
  }

  #mayUseDfa(text: string): boolean {
    if (withDfa.has(this)) return true;
    if (withDfa.size === MOST_DFAS) {
      if ((this.#wait -= text.length) > 0) return false;
      const oldest = withDfa.values().next().value!;
      withDfa.delete(oldest);
      oldest.#program = undefined;
      oldest.#wait = DISPLACED_WAIT;
    }
    withDfa.add(this);
    return true;
  }

  #search(): Regex['test'] {
    const { native, required } = this.outline;
    if (native !== undefined) {
      const search = new RegExp(native, 'u');
      return (text) => search.test(text);
    }
    const search = (text: string): boolean =>
      this.#mayUseDfa(text) ? this.program.test(text) : this.program.matcher(text).find();
    // A literal of one character rules out too little to pay for looking.
    const literals = required.find((list) => list.every((literal) => literal.length > 1));
    if (!literals) return search;
    const spell = (literal: string): string =>
      [...literal.slice(0, 16)].map((character) => spellCharacter(character, true)).join('');
    const gate = new RegExp(literals.map(spell).join('|'), 'u');
    return (text) => gate.test(text) && search(text);
  }
}

/**
 * Patterns are remembered, so that parsing and running a filter compile each once. All are dropped
 * when their programs pass this size together.
 */
const MOST_BYTES = 48 * 1024 * 1024;
/** Small patterns are dropped sooner. One filter has fewer than this, by the default limits. */
const MOST_PATTERNS = 2048;

const patterns = new Map<string, Pattern>();
let heldBytes = 0;

const bytesOf = ({ text, outline }: Pattern): number =>
  4096 + 200 * Math.min(outline.cost, 1e6) + 16 * text.length;

function hold(bytes: number): void {
  heldBytes += bytes;
  if (heldBytes <= MOST_BYTES && patterns.size <= MOST_PATTERNS) return;
  patterns.clear();
  heldBytes = 0;
}

/** Reads any text as a pattern, without judging it. */
export function patternOf(text: string): Pattern {
  let pattern = patterns.get(text);
  if (pattern) return pattern;
  // A slice would keep the whole text of its filter alive.
  pattern = new Pattern([...text].join(''));
  hold(bytesOf(pattern));
  patterns.set(pattern.text, pattern);
  return pattern;
}

/** Compiles a pattern that the parser has accepted. */
export function compileRegex(pattern: string): Regex {
  return patternOf(pattern).regex;
}
