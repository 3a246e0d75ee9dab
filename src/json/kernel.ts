import { KERNEL_BASE64 } from './kernel-bytes.js';

/** The kernel's buffers. */
export const enum Area {
  /** The bytes of a block, or a key for `addNode`. */
  TEXT,
  /** The start and end of each row in the text. */
  EXTENTS,
  /** The rows that `walk` was unsure of. */
  UNSURE,
  /** Row numbers, which `intern` replaces by ids. */
  IDS,
  /** For each id that `intern` has just given out: its value if it is a safe integer, else NaN. */
  NUMBERS,
  /** For each of them: how many keys of the path lead to its value, or 0 for an unsure row. */
  DEPTHS,
  /** The JSON of each that has NaN for a number, followed by a comma. */
  TEXTS,
  /** The rows that `walk` was sure of, but found irregular. */
  IRREGULAR,
}

/** What a key is wanted for, besides the inputs. These are bits. */
export const enum Role {
  /** A row that has it is unsure. */
  STOP = 1,
  /** It is in the parts of rows. */
  SHOWN = 2,
  /** So is all that lies below it. */
  SHOWN_WHOLE = 4,
}

/** What kernel/index.ts exports. Nodes and tables are addresses. */
interface Exports {
  readonly memory: { readonly buffer: ArrayBuffer };
  reserve(area: Area, bytes: number): number;
  startOf(area: Area): number;
  lengthOf(area: Area): number;
  /** Adds the key in `TEXT` below a node, or at the top for 0. */
  addNode(parent: number, roles: number): number;
  addTable(node: number, keepsMaps: boolean, random: number): number;
  clearTable(table: number): void;
  tableBytes(table: number): number;
  /** Fills `EXTENTS` with the lines of `TEXT`. */
  findLines(): void;
  walk(findsIrregular: boolean): void;
  intern(table: number, remembers: boolean): void;
  /** Fills `TEXTS` with the parts of the rows in `IDS`. */
  findParts(): void;
}

interface ArrayType<T> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, start: number, length: number): T;
}

let compiled: WebAssembly.Module | undefined;

/** One instance of the kernel, with its own memory. */
export class Kernel {
  /** Nothing where WebAssembly or its SIMD is absent or forbidden, or its memory cannot be had. */
  static start(): Kernel | undefined {
    try {
      compiled ??= new WebAssembly.Module(
        Uint8Array.from(atob(KERNEL_BASE64), (character) => character.charCodeAt(0)),
      );
      return new Kernel(new WebAssembly.Instance(compiled).exports as unknown as Exports);
    } catch {
      return undefined;
    }
  }

  private constructor(readonly call: Exports) {}

  /** A view of an area. It is valid only until the next call, which may move the memory. */
  read<T>(area: Area, Type: ArrayType<T>): T {
    const { memory, startOf, lengthOf } = this.call;
    return new Type(memory.buffer, startOf(area) >>> 0, lengthOf(area) / Type.BYTES_PER_ELEMENT);
  }

  write(area: Area, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
    this.call.reserve(area, byteLength);
    this.read(area, Uint8Array).set(new Uint8Array(buffer, byteOffset, byteLength));
  }
}
