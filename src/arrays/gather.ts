/** Small whole numbers, each as narrow as their greatest allows. */
export type Codes = Uint8Array | Uint16Array | Uint32Array;

/**
 * Appends each row's code to the number at the same index of `into`, as a digit in base `width`. With a
 * width of 0 the code replaces it.
 */
export function gather(codes: Codes, rows: Int32Array, into: Int32Array, width = 0): void {
  const { length } = rows;
  // A loop that meets only one type of array is several times faster.
  if (codes instanceof Uint8Array) {
    for (let i = 0; i < length; i++) into[i] = Math.imul(into[i]!, width) + codes[rows[i]!]!;
  } else if (codes instanceof Uint16Array) {
    for (let i = 0; i < length; i++) into[i] = Math.imul(into[i]!, width) + codes[rows[i]!]!;
  } else {
    for (let i = 0; i < length; i++) into[i] = Math.imul(into[i]!, width) + codes[rows[i]!]!;
  }
}
