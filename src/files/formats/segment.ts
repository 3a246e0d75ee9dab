import type { JsonObject } from '../../value/json.js';
import type { Envelope } from './envelope.js';

/** Where the values and the syntax faults of some JSON text are, in file order. */
export class Spans {
  /** Three numbers each: start, end and line. A fault's end is the complement of its index. */
  readonly marks: number[] = [];
  readonly faults: string[] = [];
  envelope: Envelope | undefined;

  add(start: number, end: number, line: number): void {
    this.marks.push(start, end, line);
  }

  fault(start: number, line: number, problem: string): void {
    this.marks.push(start, ~(this.faults.push(problem) - 1), line);
  }
}

export type SpanList = Pick<Spans, 'marks' | 'faults' | 'envelope'>;

/** JSON text with the spans of its values. Its bytes are valid until the next segment is requested. */
export interface JsonSegment {
  readonly bytes: Uint8Array;
  readonly spans: readonly SpanList[];
  /** Whether each value is known to be one row, and so is never taken for a response. */
  readonly isPlain?: boolean;
}

export interface ParsedRow {
  /** Plain JSON that shares no object with another row. It is never taken for a response. */
  readonly row: JsonObject;
  readonly line: number;
  /**
   * Its position within the segment. Rows found inside it, by a row path or under its references, take
   * the positions that follow, so those must be left free.
   */
  readonly at: number;
}

/**
 * Rows that a reader has built itself. A row's position must be the same in every pass, so neither
 * `at` nor `length` may depend on the paths that were asked for.
 */
export interface RowSegment {
  readonly rows: readonly ParsedRow[];
  /** How many positions it takes. In a JSON segment, each byte is one. */
  readonly length: number;
}

/** What a reader gives: a part of a file that holds whole rows. */
export type Segment = JsonSegment | RowSegment;

/** Where the values of a span list are, counted from the first. A fault is an empty value. */
export function extentsOf(marks: readonly number[]): {
  from: number;
  to: number;
  extents: Uint32Array;
} {
  const from = marks[0]!;
  const extents = new Uint32Array((marks.length / 3) * 2);
  let to = from;
  for (let i = 0, at = 0; i < marks.length; i += 3, at += 2) {
    if (marks[i + 1]! < 0) continue;
    extents[at] = marks[i]! - from;
    extents[at + 1] = (to = marks[i + 1]!) - from;
  }
  return { from, to, extents };
}
