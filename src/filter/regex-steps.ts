// A search by re2js cannot be paused, and may cost the program's size for each character. This runs
// the same compiled program as a Pike machine that can.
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

/** Where a possible match starts, and where its first group starts and ends, or -1. */
type Marks = readonly [start: number, groupStart: number, groupEnd: number];

/** The slots of a `CAPTURE` instruction for the first group. */
const enum Slot {
  GROUP_START = 2,
  GROUP_END,
}

class Search {
  /** The best match so far: its first group, or all of it if that group has no part in it. */
  found: string | null = null;
  /** The offset of the next character. */
  #at = 0;
  #before = -1;
  /** The instructions to run at this offset, each with its marks. The preferred ones come first. */
  #waiting: number[] = [];
  #marks: Marks[] = [];
  /** For each instruction, the offset at which it last ran. */
  readonly #ranAt: Int32Array;

  constructor(
    readonly program: { readonly inst: readonly Instruction[]; readonly start: number },
    readonly text: string,
    readonly takesAnyMatch: boolean,
  ) {
    this.#ranAt = new Int32Array(program.inst.length).fill(-1);
  }

  /** Runs about `count` more instructions. Gives whether the search is over. */
  advance(count: number): boolean {
    const { program, text } = this;
    const ranAt = this.#ranAt;
    while (count > 0) {
      const at = this.#at;
      const rune = text.codePointAt(at) ?? -1;
      if (this.found === null) {
        this.#waiting.push(program.start);
        this.#marks.push([at, -1, -1]);
      }
      const [stack, stackMarks] = [this.#waiting.reverse(), this.#marks.reverse()];
      const next: number[] = (this.#waiting = []);
      const nextMarks: Marks[] = (this.#marks = []);
      for (; stack.length > 0; count--) {
        const pc = stack.pop()!;
        let marks = stackMarks.pop()!;
        if (ranAt[pc] === at) continue;
        ranAt[pc] = at;
        const instruction = program.inst[pc]!;
        const { op, out, arg } = instruction;
        if (op >= Op.RUNE) {
          if (rune < 0 || !accepts(instruction, rune)) continue;
          next.push(out);
          nextMarks.push(marks);
          continue;
        }
        if (op === Op.MATCH) {
          this.found = marks[2] < 0 ? text.slice(marks[0], at) : text.slice(marks[1], marks[2]);
          if (this.takesAnyMatch) return true;
          // Only the matches that are preferred to this one go on.
          break;
        }
        if (op === Op.FAIL) continue;
        if (op === Op.EMPTY_WIDTH && (arg & ~conditionsBetween(this.#before, rune)) !== 0) continue;
        if (op === Op.CAPTURE && arg === Slot.GROUP_START) marks = [marks[0], at, marks[2]];
        if (op === Op.CAPTURE && arg === Slot.GROUP_END) marks = [marks[0], marks[1], at];
        if (op <= Op.ALT_MATCH) {
          stack.push(arg);
          stackMarks.push(marks);
        }
        stack.push(out);
        stackMarks.push(marks);
      }
      if (rune < 0 || (this.found !== null && next.length === 0)) return true;
      this.#at += rune > 0xffff ? 2 : 1;
      this.#before = rune;
    }
    return false;
  }
}

function* run(pattern: RE2JS, text: string, takesAnyMatch: boolean): Work<string | null> {
  const search = new Search(pattern.re2().prog as Search['program'], text, takesAnyMatch);
  while (!search.advance(STEPS)) yield;
  return search.found;
}

/** Whether a pattern matches anywhere in a text. */
export function* searchInSteps(pattern: RE2JS, text: string): Work<boolean> {
  return (yield* run(pattern, text, true)) !== null;
}

/** What `extract` takes from a text. */
export const extractInSteps = (pattern: RE2JS, text: string): Work<string | null> =>
  run(pattern, text, false);
