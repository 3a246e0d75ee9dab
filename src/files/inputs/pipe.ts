import { mkdtemp, open, rm, type FileHandle } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { Code, throwIfAborted, TrommelError } from '../../errors.js';
import { readRange } from './disk-file.js';
import type { Input, RandomAccess } from './input.js';

/** The start of a pipe is kept in memory, so that a small one never touches the disk. */
const IN_MEMORY = 8 * 1024 * 1024;
const CHUNK = 1024 * 1024;

/** A temporary file that is unlinked at once, so that it is freed however the process ends. */
async function openSpool(): Promise<FileHandle> {
  const folder = await mkdtemp(join(tmpdir(), 'trommel-'));
  try {
    return await open(join(folder, 'spool'), 'w+', 0o600);
  } finally {
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
}

/** A writer may stay silent for ever, and a timeout must still end the wait. */
async function untilAborted(work: Promise<void>, signal: AbortSignal | undefined): Promise<void> {
  let stop!: () => void;
  await new Promise<void>((resolve, reject) => {
    signal?.addEventListener('abort', (stop = () => resolve()));
    work.then(resolve, reject);
  }).finally(() => signal?.removeEventListener('abort', stop));
  throwIfAborted(signal);
}

/** A one-shot stream, spooled to memory and then to disk so that it can be read again. */
export class Pipe implements Input {
  readonly size = undefined;
  readonly #start: () => AsyncIterable<Uint8Array>;
  #source: AsyncIterable<Uint8Array> | undefined;
  #iterator: AsyncIterator<Uint8Array> | undefined;
  #pulling: Promise<void> | undefined;
  #ended = false;
  readonly #head: Buffer[] = [];
  #headBytes = 0;
  #spool: FileHandle | undefined;
  /** Why the bytes between the head and the latest chunk are not kept, if they are not. */
  #lost: string | undefined;
  #latest: Buffer = Buffer.alloc(0);
  #total = 0;

  constructor(
    readonly name: string,
    start: () => AsyncIterable<Uint8Array>,
    spool: boolean,
  ) {
    this.#start = start;
    if (!spool) this.#lost = 'spool is off';
  }

  /** Spools some bytes for one reader that seeks. Closing the result frees the spool. */
  static async openOnce(
    name: string,
    bytes: AsyncIterable<Uint8Array>,
    signal: AbortSignal | undefined,
  ): Promise<RandomAccess> {
    const pipe = new Pipe(name, () => bytes, true);
    try {
      return { ...(await pipe.open(signal)), close: () => pipe.close() };
    } catch (error) {
      await pipe.close();
      throw error;
    }
  }

  async *read(signal?: AbortSignal): AsyncGenerator<Buffer> {
    for (let index = 0, at = 0; ;) {
      if (at === this.#total) {
        if (this.#ended) return;
        await this.#advance(signal);
        continue;
      }
      const chunk = at < this.#headBytes ? this.#head[index++]! : await this.#chunkAt(at);
      at += chunk.length;
      yield chunk;
    }
  }

  async open(signal?: AbortSignal): Promise<RandomAccess> {
    while (!this.#ended) await this.#advance(signal);
    const size = this.#total;
    const head = Buffer.concat(this.#head);
    const slice = async (start: number, end: number): Promise<Buffer> => {
      const inHead = head.subarray(start, end);
      if (Math.min(end, size) <= head.length) return inHead;
      const rest = await this.#spooled(Math.max(start, head.length), end);
      return inHead.length > 0 ? Buffer.concat([inHead, rest]) : rest;
    };
    // The spool outlives this view of it, since later passes need it too.
    return { size, slice, close: () => Promise.resolve() };
  }

  async close(): Promise<void> {
    this.#ended = true;
    // A read may be waiting for the writer, and `return` would wait with it.
    if (this.#source instanceof Readable) this.#source.destroy();
    else this.#iterator?.return?.().catch(() => {});
    await this.#spool?.close();
  }

  /** Waits for the next chunk, or the end. */
  #advance(signal: AbortSignal | undefined): Promise<void> {
    throwIfAborted(signal);
    // After a failure the rejected promise stays, so that no later pass takes it for the end.
    return untilAborted((this.#pulling ??= this.#pull()), signal);
  }

  async #pull(): Promise<void> {
    this.#iterator ??= (this.#source = this.#start())[Symbol.asyncIterator]();
    const next = await this.#iterator.next();
    if (next.done) this.#ended = true;
    else if (next.value.length > 0 && !this.#ended) {
      const chunk = Buffer.from(next.value);
      if (this.#total < IN_MEMORY) {
        this.#head.push(chunk);
        this.#headBytes += chunk.length;
      } else if (this.#lost === undefined) await this.#keep(chunk);
      this.#latest = chunk;
      this.#total += chunk.length;
    }
    this.#pulling = undefined;
  }

  /** A full disk fails only a query that needs a second pass. */
  async #keep(chunk: Buffer): Promise<void> {
    try {
      await (this.#spool ??= await openSpool()).appendFile(chunk);
    } catch (error) {
      this.#lost = `no copy could be kept in ${tmpdir()}: ${(error as Error).message}`;
      await this.#spool?.close();
      this.#spool = undefined;
    }
  }

  /** The chunk that starts at `at`, past the head. */
  async #chunkAt(at: number): Promise<Buffer> {
    return at === this.#total - this.#latest.length ? this.#latest : this.#spooled(at, at + CHUNK);
  }

  async #spooled(start: number, end: number): Promise<Buffer> {
    if (this.#lost !== undefined) {
      const message = `${this.name} must be read again, but ${this.#lost}. Save it to a file first.`;
      throw new TrommelError(Code.FAILED_PRECONDITION, 'FILE_UNREADABLE', message);
    }
    const skipped = this.#headBytes;
    return readRange(this.#spool!, start - skipped, Math.min(end, this.#total) - skipped);
  }
}
