/** Arrays that a query has finished with. Held weakly, so that they cost nothing when idle. */
const spare: WeakRef<Int32Array>[] = [];

const MOST_SPARE = 8;
/** Below this, a new array is as cheap as an old one. */
const SMALLEST = 16_384;

/** An array of at least `length`, with anything in it. Fresh memory costs a page fault every 4 KiB. */
export function takeScratch(length: number): Int32Array {
  while (length >= SMALLEST && spare.length > 0) {
    const array = spare.pop()!.deref();
    if (array && array.length >= length) return array;
  }
  return new Int32Array(length);
}

/** Offers an array to later work. Nothing may use it after this. */
export function returnScratch(array: Int32Array): void {
  if (array.length >= SMALLEST && spare.length < MOST_SPARE) spare.push(new WeakRef(array));
}
