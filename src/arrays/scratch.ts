// Working arrays, passed on from query to query. A new one costs a page fault every 4 KiB, and
// counts towards a full collection of garbage, which is slow beside millions of stored objects.

/** Spare memory, by the power of two that is its length. Held weakly, so it costs nothing when idle. */
const spare: WeakRef<ArrayBuffer>[][] = Array.from({ length: 32 }, () => []);

const MOST_SPARE = 8;
/** Below this, a new array is as cheap as an old one. */
const SMALLEST = 1024;

const sizeClass = (length: number): number => 32 - Math.clz32(length - 1);

/** An array that is not initialised. */
export function takeScratch(length: number): Int32Array {
  if (length < SMALLEST) return new Int32Array(length);
  const offers = spare[sizeClass(length)]!;
  let buffer: ArrayBuffer | undefined;
  while (!buffer && offers.length > 0) buffer = offers.pop()!.deref();
  return new Int32Array(buffer ?? new ArrayBuffer(4 * 2 ** sizeClass(length)), 0, length);
}

export function zeroed(length: number): Int32Array {
  return takeScratch(length).fill(0);
}

export function copyOf(array: Int32Array): Int32Array {
  const copy = takeScratch(array.length);
  copy.set(array);
  return copy;
}

/** Offers arrays that came from here to later work. Nothing may use them after this. */
export function returnScratch(...arrays: Int32Array[]): void {
  for (const array of arrays) {
    const offers = array.length < SMALLEST ? undefined : spare[sizeClass(array.length)]!;
    if (offers && offers.length < MOST_SPARE) offers.push(new WeakRef(array.buffer as ArrayBuffer));
  }
}
