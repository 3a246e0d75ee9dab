/** An enum, because a bundler inlines its members but turns constants into variables. */
export const enum Byte {
  NEWLINE = 0x0a,
  QUOTE = 0x22,
  COMMA = 0x2c,
  COLON = 0x3a,
  BACKSLASH = 0x5c,
  OPEN_LIST = 0x5b,
  CLOSE_LIST = 0x5d,
  OPEN_OBJECT = 0x7b,
  CLOSE_OBJECT = 0x7d,
}

export const isSpace = (byte: number): boolean =>
  byte === 0x20 || byte === Byte.NEWLINE || byte === 0x0d || byte === 0x09;
