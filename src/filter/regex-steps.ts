// A search by re2js cannot be paused, and may cost the program's size for each character. This runs
// the same compiled program as a Thompson NFA that can.
import type { RE2JS } from 're2js';
import type { Work } from '../pace.js';

/** re2js's instruction codes, which are those of Go's `regexp/syntax`. */
const enum Op {
  ALT = 1,
  ALT_MATCH,
  CAPTURE,
  EMPTY_WIDTH,
  FAIL,
  MATCH,
  NOP,
  RUNE,
  RUNE1,
  RUNE_ANY,
  RUNE_ANY_NOT_NL,
}

/** The conditions of an `EMPTY_WIDTH` instruction. */
const enum At {
  LINE_START = 1,
  LINE_END = 2,
  TEXT_START = 4,
  TEXT_END = 8,
  WORD_EDGE = 16,
  NO_WORD_EDGE = 32,
}

interface Instruction {
  readonly op: Op;
  readonly out: number;
  readonly arg: number;
  readonly runes: ArrayLike<number>;
  matchRune(rune: number): boolean;
}

/** Instructions to run between pauses. */
const STEPS = 50_000;
const NEWLINE = 0x0a;

const isWord = (rune: number): boolean =>
  rune === 0x5f || (rune >= 0x30 && rune <= 0x39) || ((rune | 0x20) - 0x61) >>> 0 < 26;

/** What holds between two characters. Either is -1 at an end of the text. */
function conditionsBetween(before: number, after: number): number {
  let met: number = isWord(before) === isWord(after) ? At.NO_WORD_EDGE : At.WORD_EDGE;
  if (before < 0) met |= At.TEXT_START | At.LINE_START;
  if (before === NEWLINE) met |= At.LINE_START;
  if (after < 0) met |= At.TEXT_END | At.LINE_END;
  if (after === NEWLINE) met |= At.LINE_END;
  return met;
}

function accepts(instruction: Instruction, rune: number): boolean {
  const { op } = instruction;
  if (op === Op.RUNE) return instruction.matchRune(rune);
  if (op === Op.RUNE1) return rune === instruction.runes[0];
  return op === Op.RUNE_ANY || (op === Op.RUNE_ANY_NOT_NL && rune !== NEWLINE);
}

class Search {
  /** The instructions run so far. */
  #steps = 0;
  /** The offset of the next character. */
  #at = 0;
  #before = -1;
  /** The instructions to run at this offset, and those for the next. */
  #now: number[] = [];
  #next: number[] = [];
  /** For each instruction, the offset at which it last ran. */
  readonly #ranAt: Int32Array;

  constructor(
    readonly program: { readonly inst: readonly Instruction[]; readonly start: number },
    readonly text: string,
    readonly stopsAtMatch: boolean,
  ) {
    this.#ranAt = new Int32Array(program.inst.length).fill(-1);
  }

  /** Runs about `count` more instructions, and gives the answer if it is known by then. */
  advance(count: number): boolean | undefined {
    const { inst, start } = this.program;
    const ranAt = this.#ranAt;
    for (const end = this.#steps + count; this.#steps < end;) {
      const at = this.#at;
      const now = this.#now;
      const next = this.#next;
      const rune = this.text.codePointAt(at) ?? -1;
      for (let pc: number | undefined = start; pc !== undefined; pc = now.pop(), this.#steps++) {
        if (ranAt[pc] === at) continue;
        ranAt[pc] = at;
        const instruction = inst[pc]!;
        const { op, out, arg } = instruction;
        if (op >= Op.RUNE) {
          if (rune >= 0 && accepts(instruction, rune)) next.push(out);
        } else if (op === Op.MATCH) {
          if (this.stopsAtMatch) return true;
        } else if (op <= Op.ALT_MATCH) now.push(out, arg);
        else if (op === Op.EMPTY_WIDTH) {
          if ((arg & ~conditionsBetween(this.#before, rune)) === 0) now.push(out);
        } else if (op !== Op.FAIL) now.push(out);
      }
      if (rune < 0) return false;
      this.#at += rune > 0xffff ? 2 : 1;
      this.#before = rune;
      this.#now = next;
      this.#next = now;
    }
    return undefined;
  }
}

const searchOf = (pattern: RE2JS, text: string, stopsAtMatch: boolean): Search =>
  new Search(pattern.re2().prog as Search['program'], text, stopsAtMatch);

/** Whether following every possible match through a text takes about `steps` or fewer. */
export const fitsInSteps = (pattern: RE2JS, text: string, steps: number): boolean =>
  searchOf(pattern, text, false).advance(steps) !== undefined;

/** Whether a pattern matches anywhere in a text. */
export function* searchInSteps(pattern: RE2JS, text: string): Work<boolean> {
  const search = searchOf(pattern, text, true);
  for (; ; yield) {
    const found = search.advance(STEPS);
    if (found !== undefined) return found;
  }
}
