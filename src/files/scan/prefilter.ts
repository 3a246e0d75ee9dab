import type { Filter, PathCondition } from '../../filter/tree.js';
import { valueTest } from '../../filter/value-test.js';
import type { Selection } from '../../executors/stream/pass.js';
import type { Scalar } from '../../value/json.js';
import type { Instant } from '../../value/time.js';
import { Byte } from '../../json/bytes.js';
import { Needle } from './needle.js';

/** The literals that the text of a selected row must contain, unless an escape hides one. */
type Need =
  | { readonly literal: string; readonly anyCase: boolean }
  | { readonly all: readonly Need[] }
  | { readonly any: readonly Need[] };

/** Past this many literals to choose from, searching costs more than reading the row. */
const MOST_CHOICES = 12;
const SHORTEST = 3;
/** What JSON must escape, and what has no UTF-8 of its own. */
const NEVER_PLAIN = /["\\\p{Cc}\p{Cs}]/u;

function all(needs: readonly (Need | undefined)[]): Need | undefined {
  const known = needs.filter((need) => need !== undefined).slice(0, MOST_CHOICES);
  return known.length > 1 ? { all: known } : known[0];
}

const choicesIn = (need: Need): number =>
  'literal' in need
    ? 1
    : ('all' in need ? need.all : need.any).reduce((n, part) => n + choicesIn(part), 0);

function any(needs: readonly (Need | undefined)[]): Need | undefined {
  if (needs.includes(undefined)) return undefined;
  const need = needs.length === 1 ? needs[0]! : { any: needs as Need[] };
  return choicesIn(need) <= MOST_CHOICES ? need : undefined;
}

/** The longest part of a text that JSON can spell plainly, with the closing quote if it `ends`. */
function textNeed(text: string, ends: boolean, anyCase = false): Need | undefined {
  const parts = text.split(NEVER_PLAIN);
  if (ends) parts.push(`${parts.pop()}"`);
  const literal = parts.reduce((longest, part) => (part.length > longest.length ? part : longest));
  return literal.length < SHORTEST
    ? undefined
    : { literal: literal.slice(0, 200).replace(/\p{Cs}$/u, ''), anyCase };
}

function valuesNeed(values: readonly Scalar[]): Need | undefined {
  // A number has too many spellings, and a long integer may be written without quotes.
  if (values.length > MOST_CHOICES || values.some((value) => typeof value === 'number'))
    return undefined;
  const ends = (value: Scalar): boolean => typeof value === 'string' && !/^-?\d+$/.test(value);
  return any(values.map((value) => textNeed(String(value), ends(value))));
}

function conditionNeed(condition: PathCondition, now: Instant, holds: boolean): Need | undefined {
  const { negated, candidates, regex } = valueTest(condition, now);
  if (negated === holds) return undefined;
  if (condition.kind === 'exists') return textNeed(condition.path.at(-1) ?? '', true);
  if (candidates) return valuesNeed(candidates);
  const choices = regex?.required ?? [];
  return all(choices.map((texts) => any(texts.map((text) => textNeed(text, false, true)))));
}

/** What a row needs for the filter to give `holds`. */
function filterNeed(filter: Filter, now: Instant, holds: boolean): Need | undefined {
  switch (filter.kind) {
    case 'not':
      return filterNeed(filter.operand, now, !holds);
    case 'and':
    case 'or': {
      const needs = filter.operands.map((operand) => filterNeed(operand, now, holds));
      return (filter.kind === 'and') === holds ? all(needs) : any(needs);
    }
    case 'compare':
    case 'member':
    case 'matches':
    case 'exists':
      return conditionNeed(filter, now, holds);
    case 'any':
      // An element that passes is part of the row's text.
      return filter.expression || filter.negated === holds
        ? undefined
        : filterNeed(filter.filter, now, true);
    case 'computed':
    case 'field':
      return undefined;
  }
}

function selectionNeed({ filter, now, joins, scope }: Selection): Need | undefined {
  const few = joins.filter(({ matched, keys }) => matched && keys.size <= MOST_CHOICES);
  const namespaces = scope && [
    ...scope.ranges.map(({ namespace, descendants }) =>
      textNeed(namespace, !descendants && !/^-?\d+$/.test(namespace)),
    ),
    ...scope.inherited.map((namespace) => valuesNeed([namespace])),
  ];
  return all([
    filterNeed(filter, now, true),
    ...few.map(({ keys }) => valuesNeed([...keys])),
    namespaces && any(namespaces),
  ]);
}

/** Matches a literal in any case, in UTF-8 that was read as Latin-1. */
function anyCasePattern(literal: string): RegExp {
  const source = literal.replace(/[\W_ks]/g, (character) => {
    if (character === 'k') return '(?:k|\\xe2\\x84\\xaa)';
    if (character === 's') return '(?:s|\\xc5\\xbf)';
    return `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`;
  });
  return new RegExp(source, 'gi');
}

type Test = (start: number, end: number) => boolean;

/**
 * Rules out rows by searching their bytes for the literals that a selection needs. Each literal is
 * searched for through the whole block, so the rows before its next occurrence cost one comparison.
 */
export class Prefilter {
  #bytes!: Buffer;
  #latin1: string | undefined;
  /** For each search, the first occurrence at or after the last row that asked. */
  readonly #next: number[] = [];
  /** The UTF-16 units of all the literals. Only an escape of one of these can hide a literal. */
  readonly #units = new Set<number>();
  readonly #holds: Test;
  readonly #hides = this.#search((from) => this.#nextHidingEscape(from));

  /** Nothing, if a selection needs no literal. */
  static of(selection: Selection): Prefilter | undefined {
    const need = selectionNeed(selection);
    return need && new Prefilter(need);
  }

  private constructor(need: Need) {
    this.#holds = this.#compile(need);
  }

  start(bytes: Buffer): void {
    this.#bytes = bytes;
    this.#latin1 = undefined;
    this.#next.fill(-1);
  }

  /** Whether the value in these bytes may be, or hold, a selected row. `start` must not go back. */
  admits(start: number, end: number): boolean {
    return this.#holds(start, end) || this.#hides(start, end);
  }

  #search(find: (from: number) => number): Test {
    const next = this.#next;
    const slot = next.push(-1) - 1;
    return (start, end) => {
      if (next[slot]! < start) {
        const found = find(start);
        next[slot] = found < 0 ? this.#bytes.length : found;
      }
      return next[slot]! < end;
    };
  }

  #compile(need: Need): Test {
    if ('literal' in need) return this.#literal(need.literal, need.anyCase);
    const parts = ('all' in need ? need.all : need.any).map((part) => this.#compile(part));
    const decisive = 'any' in need;
    return (start, end) => {
      for (let i = 0; i < parts.length; i++) {
        if (parts[i]!(start, end) !== decisive) continue;
        // The deciding test moves towards the front, so that the other searches are seldom run.
        if (i > 0) [parts[i - 1], parts[i]] = [parts[i]!, parts[i - 1]!];
        return decisive;
      }
      return !decisive;
    };
  }

  #literal(literal: string, anyCase: boolean): Test {
    const spellings = anyCase ? `${literal}${literal.toUpperCase()}\u212a\u017f` : literal;
    for (let i = 0; i < spellings.length; i++) this.#units.add(spellings.charCodeAt(i));
    if (!anyCase) {
      const needle = new Needle(literal);
      return this.#search((from) => needle.find(this.#bytes, from));
    }
    const pattern = anyCasePattern(literal);
    return this.#search((from) => {
      pattern.lastIndex = from;
      return pattern.exec((this.#latin1 ??= this.#bytes.toString('latin1')))?.index ?? -1;
    });
  }

  /** Only `\/` and `\u` can stand for a character that a literal holds. */
  #nextHidingEscape(from: number): number {
    const bytes = this.#bytes;
    for (let at = from; (at = bytes.indexOf(Byte.BACKSLASH, at)) >= 0; at += 2) {
      const letter = bytes[at + 1];
      if (letter !== 0x2f && letter !== 0x75) continue;
      const unit =
        letter === 0x2f ? letter : parseInt(bytes.toString('latin1', at + 2, at + 6), 16);
      if (this.#units.has(unit)) return at;
    }
    return -1;
  }
}
