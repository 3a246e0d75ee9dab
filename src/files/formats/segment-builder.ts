import { isObject, type JsonObject } from '../../value/json.js';
import { mayBeResponse } from './envelope.js';
import { Spans, type ParsedRow, type Segment } from './segment.js';

/** Deeper values go as text, where the limit on nesting is checked. */
const DEEPEST = 100;

/** The number of values in a value, itself included, or NaN unless JSON text would give it back as it is. */
function countValues(value: unknown, depth: number): number {
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return 1;
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0) ? 1 : NaN;
  if (typeof value !== 'object' || depth === DEEPEST) return NaN;
  if (!Array.isArray(value) && Object.getPrototypeOf(value) !== Object.prototype) return NaN;
  let count = 1;
  for (const inner of Object.values(value)) count += countValues(inner, depth + 1);
  return count;
}

/** The positions that a row takes, or NaN if the value is not a plain row. */
const widthOf = (value: unknown): number =>
  isObject(value) && !mayBeResponse(value) ? countValues(value, 0) : NaN;

/**
 * Collects the values that a reader has parsed, in order. Plain rows are handed on as they are. Any
 * other value, such as a response, becomes JSON text, so that the JSON scanner's rules decide what it
 * holds.
 */
export class SegmentBuilder {
  readonly #done: Segment[] = [];
  // Only one of the two is in use at a time.
  #rows: ParsedRow[] = [];
  #json: { texts: string[]; spans: Spans } | undefined;
  #length = 0;

  /** Takes a row, a list of rows or a response. No object may be part of it twice. */
  add(value: unknown, line: number): void {
    const rows: unknown[] = Array.isArray(value) ? value : [value];
    const widths = rows.map(widthOf);
    if (widths.includes(NaN)) return this.#addText(JSON.stringify(value), line);
    widths.forEach((width, i) => this.addRow(rows[i] as JsonObject, line, width));
  }

  /** Takes a row that is known to be plain JSON, and gives it `width` positions. */
  addRow(row: JsonObject, line: number, width: number): void {
    if (this.#json) this.#flush();
    this.#rows.push({ row, line, at: this.#length });
    this.#length += width;
  }

  /** Reports a broken row. */
  fault(line: number, problem: string, width = 1): void {
    const { texts, spans } = this.#startJson();
    // The spaces give it positions of its own, by which broken rows are ordered.
    texts.push(' '.repeat(width));
    spans.fault(this.#length, line, problem);
    this.#length += width;
  }

  /** The segments of what was added since the last call. */
  take(): Segment[] {
    this.#flush();
    return this.#done.splice(0);
  }

  #addText(text: string, line: number): void {
    const { texts, spans } = this.#startJson();
    texts.push(text);
    spans.add(this.#length, (this.#length += Buffer.byteLength(text)), line);
  }

  #startJson(): { texts: string[]; spans: Spans } {
    if (!this.#json) this.#flush();
    return (this.#json ??= { texts: [], spans: new Spans() });
  }

  #flush(): void {
    const json = this.#json;
    if (json) this.#done.push({ bytes: Buffer.from(json.texts.join('')), spans: [json.spans] });
    else if (this.#rows.length > 0) this.#done.push({ rows: this.#rows, length: this.#length });
    this.#rows = [];
    this.#json = undefined;
    this.#length = 0;
  }
}
