export const UUID_LENGTH = 24;

const WORD = 2 ** 32;
const DIGITS = Array.from('0123456789abcdef', (digit) => digit.charCodeAt(0));

/** The characters of the last uuid. V8 stores a string made in one call more compactly than a concatenation. */
const characters = new Array<number>(UUID_LENGTH).fill(0);

function writeHex(word: number, at: number): void {
  for (let i = 0; i < 8; i++) characters[at + i] = DIGITS[(word >>> (28 - 4 * i)) & 15]!;
}

/** A 64-bit count for the whole process, in two words. Its random start keeps processes apart. */
let count: Uint32Array | undefined;

/** Makes uuids: the second of creation, then a count. They ascend even if the clock steps back. */
export function uuidMaker(): (time: Date) => string {
  let second = 0;
  return (time) => {
    second = Math.min(Math.max(second, Math.floor(time.getTime() / 1000)), WORD - 1);
    if (!count) (count = crypto.getRandomValues(new Uint32Array(2)))[0]! >>>= 1;
    if (++count[1]! === WORD) count[0]!++;
    writeHex(second, 0);
    writeHex(count[0]!, 8);
    writeHex(count[1]!, 16);
    return String.fromCharCode(...characters);
  };
}
