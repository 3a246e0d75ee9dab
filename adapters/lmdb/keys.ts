// All tables share LMDB's main database. A key is a table's byte, then its parts: a number as six
// bytes, most significant first, and a text as UTF-8 and a zero byte.

/** Records come last, so that a new one is appended and pages fill up. */
export const Table = { HEAD: 1, KEYS: 2, BITMAPS: 3, REMOVALS: 4, CHUNKS: 5, RECORDS: 6 } as const;

export type LmdbKey = [table: number, ...parts: (number | string)[]];

/** Above every version, block and index. */
export const END = 2 ** 48 - 1;

const NUMBER_BYTES = 6;

/** In UTF-16 units, each at most three bytes: a key fits LMDB's 1,978. It is part of the format. */
const LONGEST_TEXT = 512;

/** No stored text holds a control character, so a digest cannot be taken for a short text. */
function digest(text: string): string {
  // Importing node:crypto would slow every start for a case that is rare.
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
  return `\x01${hash.update(text).digest('hex')}`;
}

export const keyEncoder = {
  writeKey(key: LmdbKey, target: Buffer, start: number): number {
    let at = start;
    // lmdb asks for the end of a range even where there is none.
    if (!Array.isArray(key)) return at;
    target[at++] = key[0];
    for (let i = 1; i < key.length; i++) {
      const part = key[i]!;
      if (typeof part === 'number') at = target.writeUIntBE(part, at, NUMBER_BYTES);
      else {
        at += target.write(part.length > LONGEST_TEXT ? digest(part) : part, at);
        target[at++] = 0;
      }
    }
    return at;
  },

  /** Ranges are read only where keys differ in a last, numeric part, so that is all it gives. */
  readKey: (source: Buffer, _start: number, end: number): number =>
    source.readUIntBE(end - NUMBER_BYTES, NUMBER_BYTES),
};
