const WORD = 2 ** 32;
const hex = (word: number): string => word.toString(16).padStart(8, '0');

/** A 64-bit count for the whole process. Its random start keeps processes apart. */
let count: { high: number; low: number } | undefined;

function nextCount(): string {
  if (!count) {
    const [high, low] = crypto.getRandomValues(new Uint32Array(2));
    count = { high: high! >>> 1, low: low! };
  }
  if (++count.low === WORD) count = { high: count.high + 1, low: 0 };
  return hex(count.high) + hex(count.low);
}

/** Makes uuids: the second of creation, then a count. They ascend even if the clock steps back. */
export function uuidMaker(): (time: Date) => string {
  let second = 0;
  return (time) => {
    second = Math.min(Math.max(second, Math.floor(time.getTime() / 1000)), WORD - 1);
    return hex(second) + nextCount();
  };
}
