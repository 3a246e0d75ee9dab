type Typed = Uint8Array | Uint16Array | Uint32Array | Int32Array | Float64Array;

/**
 * `array` if it has `length` elements, else a longer copy. The old one stays valid for whoever holds
 * it. An eighth to spare keeps appending cheap and idle memory small.
 */
export function grown<T extends Typed>(array: T, length: number): T {
  if (length <= array.length) return array;
  const longer = new (array.constructor as new (length: number) => T)(length + (length >>> 3) + 8);
  longer.set(array);
  return longer;
}
