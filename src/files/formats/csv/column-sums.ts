import { isFilled, type SheetRecord } from './record.js';

/** Digits, perhaps with separators and a currency or unit. */
const AMOUNT = /^[^\w+-]{0,3}([+-]?)[^\w.]{0,3}(\d[\d.,\s']*)\W{0,3}$/;
/** A column that starts with this many cells of other text is not summed. */
const PATIENCE = 20;

/** The digits of an amount, with a decimal point. */
function digitsOf(cell: string, decimal: string): string | undefined {
  const [, sign, digits] = AMOUNT.exec(cell) ?? [];
  return digits && sign + digits.replace(/\D/g, (mark) => (mark === decimal ? '.' : ''));
}

/** The sums of the columns under one header, by which a row of totals is known. */
export class ColumnSums {
  readonly #sums: Float64Array;
  /** How many more cells of other text each column may have: any number, after one amount. */
  readonly #patience: Float64Array;
  #summed: number[];
  readonly #decimal: string;
  #rows = 0;

  constructor(columns: number, delimiter: string) {
    this.#sums = new Float64Array(columns);
    this.#patience = new Float64Array(columns).fill(PATIENCE);
    this.#summed = [...this.#sums.keys()];
    this.#decimal = delimiter === ';' ? ',' : '.';
  }

  add(record: SheetRecord): void {
    this.#rows++;
    for (const index of this.#summed) {
      if (!isFilled(record, index)) continue;
      const amount = this.#amountOf(record.text(index));
      if (Number.isFinite(amount)) {
        this.#sums[index]! += amount;
        this.#patience[index] = Infinity;
      } else if (--this.#patience[index]! === 0) {
        this.#summed = this.#summed.filter((other) => other !== index);
      }
    }
  }

  /** Whether a record has amounts, and each is its column's sum, as far as its digits go. */
  areIn(record: SheetRecord): boolean {
    const cells = Array.from(this.#sums, (sum, index) => ({
      sum,
      text: record.text(index).trim(),
    }));
    const amounts = cells.filter(
      ({ text }) => text !== '' && Number.isFinite(this.#amountOf(text)),
    );
    const isSum = ({ sum, text }: (typeof cells)[number]): boolean => {
      const decimals = /[.,](\d+)\W*$/.exec(text)?.[1]!.length ?? 0;
      return Math.abs(this.#amountOf(text) - sum) <= 0.5 / 10 ** decimals + 1e-12 * Math.abs(sum);
    };
    return this.#rows > 0 && amounts.length > 0 && amounts.every(isSum);
  }

  #amountOf(text: string): number {
    const plain = Number(text);
    return Number.isNaN(plain) ? Number(digitsOf(text, this.#decimal)) : plain;
  }
}
