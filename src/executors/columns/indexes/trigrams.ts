import type { Regex } from '../../../filter/regex.js';
import type { Work } from '../../../pace.js';
import { wordsFor, type Bits } from '../data/bits.js';
import type { Column, Index } from '../data/column.js';
import { grown } from '../../../arrays/grow.js';

/** Bits a row. A text of 150 characters leaves a third unset, and each trigram rules out as many. */
const PLANES = 128;
const ROWS_A_STEP = 512;

/** One code for all the cases of a letter, the Kelvin sign and the long s among them. */
function folded(unit: number): number {
  if (unit < 0x80) return unit | 0x20;
  return unit === 0x212a ? 0x6b : unit === 0x17f ? 0x73 : unit & 0xff;
}

const planeOf = (trigram: number): number =>
  ((Math.imul(trigram, 0x9e3779b1) >>> 16) * PLANES) >>> 16;

/** Sets `bit` in the plane of each trigram of a text. */
function sign(text: string, planes: Int32Array, base: number, bit: number): void {
  let trigram = 0;
  for (let i = 0; i < text.length; i++) {
    trigram = ((trigram << 8) | folded(text.charCodeAt(i))) & 0xffffff;
    if (i >= 2) planes[base + planeOf(trigram)]! |= bit;
  }
}

function planesOf(literal: string): number[] {
  const marks = new Int32Array(PLANES);
  sign(literal, marks, 0, 1);
  return [...marks.keys()].filter((plane) => marks[plane]);
}

/** Keeps the rows that have all the planes of at least one literal. */
function restrictTo(
  literals: number[][],
  planes: Int32Array,
  bits: Bits,
  from: number,
  to: number,
): void {
  for (let word = from; word < to; word++) {
    let any = 0;
    for (const literal of literals) {
      let all = bits[word]!;
      for (let i = 0; i < literal.length && all !== 0; i++)
        all &= planes[word * PLANES + literal[i]!]!;
      any |= all;
    }
    bits[word] = any;
  }
}

/**
 * For mostly-distinct text: a Bloom filter of each row's trigrams, stored by bit, so that one AND
 * rules out 32 rows that lack part of a literal which a regex requires.
 */
export class Trigrams implements Index {
  #planes = new Int32Array(0);
  #rows = 0;
  /** Rows that searches have read without the index. */
  #scanned = 0;

  constructor(readonly column: Column) {}

  /** Drops from `bits`, which has `count` rows, some rows that cannot match. */
  *restrict(regex: Regex, bits: Bits, count: number): Work<void> {
    const usable = regex.required.filter((literals) => literals.every(({ length }) => length >= 3));
    if (usable.length === 0) return;
    // Indexing a row costs about as much as searching it twice, so a lone search never pays for it.
    if (this.#scanned < this.column.rows - this.#rows) {
      this.#scanned += count;
      return;
    }
    yield* this.#update();
    for (const literals of usable.map((texts) => texts.map(planesOf))) {
      for (let word = 0; word < bits.length; word += ROWS_A_STEP) {
        yield restrictTo(
          literals,
          this.#planes,
          bits,
          word,
          Math.min(bits.length, word + ROWS_A_STEP),
        );
      }
    }
  }

  *#update(): Work<void> {
    const { column } = this;
    if (this.#rows === 0) this.#planes = new Int32Array(wordsFor(column.rows) * PLANES);
    while (this.#rows < column.rows) {
      this.#planes = grown(this.#planes, wordsFor(column.rows) * PLANES);
      yield this.#signRows(Math.min(column.rows, this.#rows + ROWS_A_STEP));
    }
  }

  #signRows(end: number): void {
    const { column } = this;
    for (let row = this.#rows; row < end; row++) {
      const last = column.firstCell(row + 1);
      for (let cell = column.firstCell(row); cell < last; cell++) {
        const text = column.valueAt(cell);
        if (typeof text === 'string') sign(text, this.#planes, (row >>> 5) * PLANES, 1 << row);
      }
    }
    this.#rows = end;
  }

  get bytes(): number {
    return this.#planes.byteLength;
  }
}
