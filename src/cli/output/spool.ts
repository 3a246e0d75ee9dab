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

/** Texts to be read back in order: the first few megabytes in memory, and the rest on disk. */
export class Spool {
  readonly #held: string[] = [];
  readonly #sizesOnDisk: number[] = [];
  #length = 0;
  #file: number | undefined;

  add(text: string): void {
    this.#length += text.length;
    if (this.#length <= IN_MEMORY) this.#held.push(text);
    else {
      const bytes = Buffer.from(text);
      writeFileSync((this.#file ??= openUnnamedFile()), bytes);
      this.#sizesOnDisk.push(bytes.length);
    }
  }

  *[Symbol.iterator](): Generator<string> {
    yield* this.#held;
    let position = 0;
    for (const size of this.#sizesOnDisk) {
      const bytes = Buffer.allocUnsafe(size);
      position += readSync(this.#file!, bytes, 0, size, position);
      yield bytes.toString();
    }
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }
}
