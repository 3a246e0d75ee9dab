import {
  assertion,
  character,
  choice,
  oneOf,
  repeat,
  requiredBy,
  sequence,
  type Piece,
  type Required,
} from './regex-piece.js';

/** What can be told of a pattern without compiling it. For invalid syntax only `cost` has a meaning. */
export interface Outline {
  /** About what compiling it takes, in instructions or work of the same size. */
  readonly cost: number;
  readonly required: Required;
  /**
   * The source of a `RegExp`, with the `u` flag, that finds the same texts and compares a bounded
   * number of characters at each place. A pattern that has one is valid.
   */
  readonly native: string | undefined;
  /** That number of characters. */
  readonly nativeSteps: number;
}

interface OpenGroup {
  readonly branches: Piece[][];
  flags: string;
}

const TOKEN = new RegExp(
  [
    /\((?:\?(?<flags>[imsU-]*)(?<scope>[:)])|\?P?<\w*>)?/,
    /(?:[*+?]|\{(?<min>0|[1-9]\d*)(?<comma>,(?<max>0|[1-9]\d*)?)?\})(?<lazy>\?)?/,
    /\\Q(?<quoted>.*?)(?:\\E|$)/,
    /\\(?:[pPx]\{[^}]*\}?|[pP].|x..|[0-7]{1,3}|.)/,
    /./,
  ]
    .map(({ source }) => source)
    .join('|'),
  'suy',
);
const RANGE_END = /(?:\\x\{[^}]*\}?|\\x..|\\[0-7]{1,3}|\\.|.)/.source;
const NAMED_CLASS = /\[:\^?[a-z]+:\]|\\[pP](?:\{[^}]*\}?|.)|\\[dswDSW]/.source;
const CLASS_ITEM = new RegExp(`${NAMED_CLASS}|${RANGE_END}(?:-(?!\\])${RANGE_END})?`, 'suy');
const ORDINARY = /[^\\()[|*+?{.^$]/;
const ESCAPED_MARK = /^\\[ -/:-@[-`{-~]$/;

/** A Unicode class has hundreds of ranges, which the compiler copies for each repetition. */
const UNICODE_CLASS_SIZE = 30;

/** Reads RE2 syntax with a stack of its own, since groups may nest thousands deep. */
class OutlineParser {
  readonly #outer: OpenGroup[] = [];
  #group: OpenGroup = { branches: [[]], flags: '' };
  /** Whether all so far is certainly valid, and small when compiled. */
  #plain = true;
  #afterAtom = false;
  #classCost = 0;

  read(pattern: string): Outline {
    for (let at = 0; at < pattern.length;) {
      if (pattern[at] === '[') at = this.#readClass(pattern, at);
      else if (pattern[at]! < '\x7f' && ORDINARY.test(pattern[at]!))
        this.#add(this.#literal(pattern[at++]!));
      else {
        TOKEN.lastIndex = at;
        const match = TOKEN.exec(pattern)!;
        at += match[0].length;
        this.#readToken(match[0], match.groups!);
      }
    }
    this.#plain &&= this.#outer.length === 0;
    while (this.#outer.length > 0) this.#close();
    const { branches } = this.#group;
    const search = choice(branches.map((pieces) => sequence(trimmed(pieces))));
    const size = branches.flat().reduce((sum, piece) => sum + piece.size, branches.length);
    return {
      cost: Math.max(size, pattern.length / 2) + this.#classCost,
      required: requiredBy(search),
      native: this.#plain ? search.native?.source : undefined,
      nativeSteps: search.native?.steps ?? 0,
    };
  }

  #has(flag: string): boolean {
    return this.#group.flags.includes(flag);
  }

  #literal(text: string): Piece {
    return character(text, this.#has('i'));
  }

  #add(piece: Piece): void {
    this.#group.branches.at(-1)!.push(piece);
    this.#afterAtom = true;
  }

  #readToken(token: string, parts: Partial<Record<string, string>>): void {
    const afterAtom = this.#afterAtom;
    this.#afterAtom = false;
    if (token[0] === '(') this.#open(token, parts.flags ?? '', parts.scope !== ')');
    else if (token === ')') this.#close();
    else if (token === '|') this.#group.branches.push([]);
    else if (parts.quoted !== undefined)
      for (const text of parts.quoted) this.#add(this.#literal(text));
    else if (parts.min === undefined && !'*+?'.includes(token[0]!)) this.#add(this.#atom(token));
    else {
      this.#plain &&= afterAtom && parts.min === undefined;
      const pieces = this.#group.branches.at(-1)!;
      pieces.push(repeat(pieces.pop() ?? oneOf(), ...boundsOf(token, parts)));
    }
  }

  #open(token: string, change: string, isGroup: boolean): void {
    this.#plain &&= /^\((?:\?[imsU]*(?:-[imsU]+)?[:)])?$/.test(token) && this.#outer.length < 20;
    const [on = '', off = ''] = change.split('-');
    const flags = [...'ims']
      .filter((flag) => (this.#has(flag) || on.includes(flag)) && !off.includes(flag))
      .join('');
    if (!isGroup) this.#group.flags = flags;
    else {
      this.#outer.push(this.#group);
      this.#group = { branches: [[]], flags };
    }
  }

  #close(): void {
    const inner = this.#group;
    const outer = this.#outer.pop();
    this.#plain &&= outer !== undefined;
    if (!outer) return;
    this.#group = outer;
    const piece = choice(inner.branches.map(sequence));
    this.#add({ ...piece, size: piece.size + 2 });
  }

  #atom(token: string): Piece {
    if (token === '.') return oneOf(this.#has('s') ? '[^]' : '[^\\n]');
    if (token === '^' || token === '$') return assertion(this.#has('m') ? undefined : token);
    if (token[0] !== '\\') return this.#literal(token);
    if (ESCAPED_MARK.test(token)) return this.#literal(token[1]!);
    if (token === '\\d') return oneOf(token);
    if (token === '\\b') return assertion(token);
    if (token === '\\A' || token === '\\z') return assertion(token === '\\A' ? '^' : '$');
    this.#plain = false;
    return oneOf(undefined, /^\\p/i.test(token) ? UNICODE_CLASS_SIZE : 1);
  }

  /** Gives the offset past the class that opens at `start`. */
  #readClass(pattern: string, start: number): number {
    const first = start + (pattern[start + 1] === '^' ? 2 : 1);
    let at = first;
    while (at < pattern.length && (pattern[at] !== ']' || at === first)) {
      CLASS_ITEM.lastIndex = at;
      const [item] = CLASS_ITEM.exec(pattern)!;
      at += item.length;
      // To ignore case, the compiler visits every character of a range.
      const isRange = this.#has('i') && item.length > 2 && item.includes('-');
      if (isRange && /\\x\{|[\u1000-\uffff]/.test(item)) this.#classCost += 1000;
      else if (isRange ? /[\u0100-\uffff]/.test(item) : /^\\p/i.test(item)) this.#classCost += 50;
      else this.#classCost += 0.25;
    }
    this.#plain = false;
    this.#add(oneOf(undefined, /\\p/i.test(pattern.slice(start, at)) ? UNICODE_CLASS_SIZE : 1));
    return at + 1;
  }
}

function boundsOf(
  token: string,
  { min, comma, max }: Partial<Record<string, string>>,
): [number, number] {
  if (min === undefined) return [token[0] === '+' ? 1 : 0, token[0] === '?' ? 1 : Infinity];
  const [least, most] = [Number(min), Number(comma ? (max ?? Infinity) : min)];
  // RE2 refuses a count past 1,000, and says why better than a limit on size would.
  return least > 1000 || least > most || (max !== undefined && most > 1000)
    ? [1, 1]
    : [least, most];
}

/** Drops the optional pieces at both ends: `.*lodash.*` matches the same texts as `lodash`. */
function trimmed(pieces: readonly Piece[]): readonly Piece[] {
  const needed = (piece: Piece): boolean => !piece.optional;
  return pieces.slice(Math.max(0, pieces.findIndex(needed)), pieces.findLastIndex(needed) + 1);
}

export function outlineOf(pattern: string): Outline {
  return new OutlineParser().read(pattern);
}
