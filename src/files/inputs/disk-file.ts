import { readFileSync } from 'node:fs';
import { open, type FileHandle } from 'node:fs/promises';
import type { Input } from './input.js';

const FIRST_CHUNK = 64 * 1024;
const CHUNK = 1024 * 1024;

/** Streams a file with double buffering: the next read runs while a chunk is in use. */
export async function* fileChunks(path: string, size: number): AsyncGenerator<Buffer> {
  const file = await open(path);
  const length = Math.max(FIRST_CHUNK, Math.min(size, CHUNK));
  const buffers = [Buffer.allocUnsafeSlow(length), Buffer.allocUnsafeSlow(length)];
  try {
    let reading = file.read(buffers[0]!, 0, FIRST_CHUNK);
    for (let turn = 1; ; turn ^= 1) {
      const { buffer, bytesRead } = await reading;
      if (bytesRead === 0) return;
      reading = file.read(buffers[turn]!, 0, length);
      // A failure is met at the next `await`, or not at all if the reader has stopped.
      reading.catch(() => {});
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

/** The bytes from `start` up to `end` or the end of the file. */
export async function readRange(file: FileHandle, start: number, end: number): Promise<Buffer> {
  const buffer = Buffer.allocUnsafe(Math.max(0, end - start));
  let length = 0;
  while (length < buffer.length) {
    const { bytesRead } = await file.read(buffer, length, buffer.length - length, start + length);
    if (bytesRead === 0) break;
    length += bytesRead;
  }
  return buffer.subarray(0, length);
}

/** A small file is read in less time than one trip to the thread pool takes. */
async function* wholeFile(path: string): AsyncGenerator<Buffer> {
  yield readFileSync(path);
}

export const fileInput = (name: string, size: number): Input => ({
  name,
  size,
  isFile: true,
  read: () => (size > 0 && size <= FIRST_CHUNK ? wholeFile(name) : fileChunks(name, size)),
  async open() {
    const file = await open(name);
    return {
      size,
      slice: (start, end) => readRange(file, start, Math.min(end, size)),
      close: () => file.close(),
    };
  },
});
