import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const IN_MEMORY = 8 * 1024 * 1024;

function openUnnamedFile(): number {
  const path = join(tmpdir(), `trommel-${randomUUID()}`);
  const file = openSync(path, 'wx+', 0o600);
  // With its name gone, the file goes with the process, however that ends.
  unlinkSync(path);
  return file;
}

/** Texts to be read back by number: the latest few megabytes in memory, and the rest on disk. */
export class Spool {
  /** Where each text starts, and where the last ends. */
  readonly #offsets = [0];
  readonly #buffer = Buffer.allocUnsafeSlow(IN_MEMORY);
  #onDisk = 0;
  #file: number | undefined;

  get length(): number {
    return this.#offsets.length - 1;
  }

  add(text: string): void {
    const start = this.#offsets.at(-1)!;
    // A UTF-16 unit takes at most three bytes.
    if (start - this.#onDisk + 3 * text.length <= IN_MEMORY) {
      this.#offsets.push(start + this.#buffer.write(text, start - this.#onDisk));
      return;
    }
    const bytes = Buffer.from(text);
    writeFileSync(
      (this.#file ??= openUnnamedFile()),
      this.#buffer.subarray(0, start - this.#onDisk),
    );
    writeFileSync(this.#file, bytes);
    this.#offsets.push((this.#onDisk = start + bytes.length));
  }

  at(index: number): string {
    const [start, end] = [this.#offsets[index]!, this.#offsets[index + 1]!];
    const onDisk = this.#onDisk;
    if (start >= onDisk) return this.#buffer.toString('utf8', start - onDisk, end - onDisk);
    const bytes = Buffer.allocUnsafe(end - start);
    readSync(this.#file!, bytes, 0, bytes.length, start);
    return bytes.toString();
  }

  *[Symbol.iterator](): Generator<string> {
    for (let index = 0; index < this.length; index++) yield this.at(index);
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }
}
