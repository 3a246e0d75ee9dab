const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));

export const hex16 = (bits: number): string => HEX[(bits >>> 8) & 255]! + HEX[bits & 255]!;
const hex32 = (bits: number): string => hex16(bits >>> 16) + hex16(bits);

/** A counter passed through an integer hash. Each `stream` of a seed is a sequence of its own. */
export class Dice {
  #state = 0;

  constructor(seed: number, stream: number) {
    this.#state = seed | 0;
    this.#state = this.bits() ^ Math.imul(stream, 0x632be5ab);
  }

  bits(): number {
    let x = (this.#state = (this.#state + 0x9e3779b9) | 0);
    x = Math.imul(x ^ (x >>> 16), 0x21f0aaad);
    x = Math.imul(x ^ (x >>> 15), 0x735a2d97);
    return x ^ (x >>> 15);
  }

  fraction(): number {
    return (this.bits() >>> 0) / 2 ** 32;
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  below(bound: number): number {
    return Math.floor(this.fraction() * bound);
  }

  /** Half of the results fall in the lowest quarter. */
  lowBelow(bound: number): number {
    const fraction = this.fraction();
    return Math.floor(fraction * fraction * bound);
  }

  any<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  early<T>(items: readonly T[]): T {
    return items[this.lowBelow(items.length)]!;
  }

  uuid(firstBits = this.bits()): string {
    return [hex32(firstBits), hex32(this.bits()), hex32(this.bits())].join('');
  }
}
