import { unquote } from './naive-values.js';

export const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
export const WORD_END = String.raw`(?![\p{L}\p{N}_@$-])`;

const compiled = new Map();

/** Reads valid text from left to right. `rest` is what remains. */
export class Text {
  constructor(source) {
    this.rest = (source ?? '').trim();
  }

  take(pattern) {
    if (!compiled.has(pattern)) compiled.set(pattern, new RegExp(`^(?:${pattern})`, 'isu'));
    const [token] = compiled.get(pattern).exec(this.rest) ?? [];
    if (token !== undefined) this.rest = this.rest.slice(token.length).trimStart();
    return token;
  }

  word(pattern) {
    return this.take(`(?:${pattern})${WORD_END}`);
  }

  /** A quoted or bare text. */
  literal() {
    return unquote(this.take(String.raw`${QUOTED}|[^\s,()[\]]+`));
  }

  list(item, separator = ',') {
    const items = [item()];
    while (this.take(separator)) items.push(item());
    return items;
  }

  /** Gives `result`, once it is sure that nothing was left unread. */
  end(result) {
    if (this.rest !== '') throw new Error(`Cannot read: ${this.rest}`);
    return result;
  }
}
