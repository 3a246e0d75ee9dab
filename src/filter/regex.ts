import { RE2JS } from 're2js';
import { done, type Work } from '../pace.js';
import { searchWith, type Searcher } from './pausable.js';
import { outlineOf, type Outline } from './regex-outline.js';
import { spellCharacter, type Required } from './regex-piece.js';
import { extractInSteps, searchInSteps } from './regex-steps.js';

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

/** `RegExp` compares about this many characters in the time of one step of re2js. */
const NATIVE_SPEED = 16;
/** Finding where a match lies takes about this many times as long as finding that there is one. */
const EXTRACT_COST = 4;

/** A pattern that has been read, and is compiled when first needed. */
export class Pattern implements Searcher<boolean> {
  readonly outline: Outline;
  readonly stepsPerCharacter: number;
  #program: RE2JS | undefined;
  #regex: Regex | undefined;
  readonly #extractor: Searcher<string | null>;
  #native: RegExp | undefined;
  /** Finds a literal that every match holds, or is `null` if none is worth looking for. */
  #gate: RegExp | null | undefined;
  /** Characters left to search before it may displace another pattern's DFA. */
  #wait = 0;

  constructor(readonly text: string) {
    const { native, nativeSteps, cost } = (this.outline = outlineOf(text));
    this.stepsPerCharacter = native === undefined ? cost : nativeSteps / NATIVE_SPEED;
    this.#extractor = {
      stepsPerCharacter: EXTRACT_COST * cost,
      search: (text) => this.#extractAtOnce(text),
      searchInSteps: (text) =>
        this.#passesGate(text) ? extractInSteps(this.program, text) : done(null),
    };
  }

  /** Throws re2js's error if the syntax is wrong. */
  get program(): RE2JS {
    return (this.#program ??= RE2JS.compile(this.text));
  }

  get regex(): Regex {
    return (this.#regex ??= {
      test: (text) => searchWith(this, text),
      required: this.outline.required,
    });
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

  #passesGate(text: string): boolean {
    if (this.#gate === undefined) this.#gate = gateOf(this.outline.required);
    return this.#gate?.test(text) ?? true;
  }

  search(text: string): boolean {
    const { native } = this.outline;
    if (native !== undefined) return (this.#native ??= new RegExp(native, 'u')).test(text);
    if (!this.#passesGate(text)) return false;
    return this.#mayUseDfa(text) ? this.program.test(text) : this.program.matcher(text).find();
  }

  *searchInSteps(text: string): Work<boolean> {
    return this.#passesGate(text) && (yield* searchInSteps(this.program, text));
  }

  /** The first match's first group, or the whole match if that group has no part in it. */
  extract(text: string): string | undefined {
    return searchWith(this.#extractor, text) ?? undefined;
  }

  #extractAtOnce(text: string): string | null {
    if (!this.search(text)) return null;
    const matcher = this.program.matcher(text);
    if (!matcher.find()) return null;
    return (matcher.groupCount() > 0 ? matcher.group(1) : null) ?? matcher.group(0)!;
  }
}

function gateOf(required: Required): RegExp | null {
  // A literal of one character rules out too little to pay for looking.
  const literals = required.find((list) => list.every((literal) => literal.length > 1));
  const spell = (literal: string): string =>
    [...literal.slice(0, 16)].map((character) => spellCharacter(character, true)).join('');
  return literals ? new RegExp(literals.map(spell).join('|'), 'u') : null;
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
