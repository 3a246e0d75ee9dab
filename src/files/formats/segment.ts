/** What a response says of the kind of its rows. */
export interface Envelope {
  readonly type: string | undefined;
  readonly kind: string | undefined;
}

/** Values and faults in file order. */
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

/** JSON text with the places of its values. Its bytes hold only until the next one is asked for. */
export interface JsonSegment {
  readonly bytes: Uint8Array;
  readonly spans: readonly SpanList[];
}

/** A piece of a file, as data that can cross to a worker thread. */
export interface Block extends JsonSegment {
  readonly file: string;
  /** The kind that the file's name gives. */
  readonly kind: string | undefined;
  /** Where its bytes start among those of all the files, which gives each row its position. */
  readonly offset: number;
  /** Whether it holds its file's first value. */
  readonly opens: boolean;
}

/** Makes a piece of rows that were read from another format. */
export class PieceBuilder {
  readonly #spans = new Spans();
  readonly #texts: string[] = [];
  #length = 0;

  add(value: unknown, line: number): void {
    const text = JSON.stringify(value);
    this.#texts.push(text);
    this.#spans.add(this.#length, (this.#length += Buffer.byteLength(text)), line);
  }

  fault(line: number, problem: string): void {
    this.#spans.fault(this.#length, line, problem);
  }

  build(): JsonSegment {
    return { bytes: Buffer.from(this.#texts.join('')), spans: [this.#spans] };
  }
}
