const isHighSurrogate = (unit: number): boolean => (unit & 0xfc00) === 0xd800;

/** Orders texts by Unicode code point; `<` orders by UTF-16 unit, which differs past U+D7FF. */
export function compareText(a: string, b: string): number {
  const shorter = Math.min(a.length, b.length);
  for (let i = 0; i < shorter; i++) {
    const x = a.charCodeAt(i);
    const y = b.charCodeAt(i);
    if (x === y) continue;
    if (x < 0xd800 && y < 0xd800) return x - y;
    const paired = i > 0 && isHighSurrogate(a.charCodeAt(i - 1));
    const before = paired ? a.codePointAt(i - 1)! - b.codePointAt(i - 1)! : 0;
    return before || a.codePointAt(i)! - b.codePointAt(i)!;
  }
  return a.length - b.length;
}

/** The length of a text in UTF-8. A lone surrogate counts three bytes, as its replacement does. */
export function byteLength(text: string): number {
  let bytes = text.length;
  for (let i = 0; i < text.length; i++) {
    const unit = text.charCodeAt(i);
    if (unit < 0x80) continue;
    bytes += unit < 0x800 ? 1 : 2;
    if (isHighSurrogate(unit) && text.codePointAt(i)! > 0xffff) i++;
  }
  return bytes;
}

/** Whether a text has more than `bytes` bytes in UTF-8, without counting where its length tells. */
export function longerThan(text: string, bytes: number): boolean {
  return text.length > bytes || (text.length * 3 > bytes && byteLength(text) > bytes);
}
