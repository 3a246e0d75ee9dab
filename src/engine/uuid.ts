const WORD = 2 ** 32;
const BYTES = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));
/** By a table, since `toString(16)` of a word costs more than the rest of loading a row does. */
const hex = (word: number): string =>
  BYTES[word >>> 24]! +
  BYTES[(word >>> 16) & 255]! +
  BYTES[(word >>> 8) & 255]! +
  BYTES[word & 255]!;

/** A 64-bit count for the whole process. Its random start keeps processes apart. */
let count: { high: number; low: number } | undefined;

function nextCount(): [high: string, low: string] {
  if (!count) {
    const [high, low] = crypto.getRandomValues(new Uint32Array(2));
    count = { high: high! >>> 1, low: low! };
  }
  if (++count.low === WORD) count = { high: count.high + 1, low: 0 };
  return [hex(count.high), hex(count.low)];
}

/** Makes uuids: the second of creation, then a count. They ascend even if the clock steps back. */
export function uuidMaker(): (time: Date) => string {
  let second = 0;
  return (time) => {
    second = Math.min(Math.max(second, Math.floor(time.getTime() / 1000)), WORD - 1);
    // `+` would make a tree of strings, which takes three times the memory.
    return [hex(second), ...nextCount()].join('');
  };
}
