/** Chunks of bytes. Buffers are reused, so a chunk is valid only until the next one is requested. */
export type ByteStream = AsyncIterable<Buffer>;

export const NO_BYTES: Buffer = Buffer.alloc(0);

/** A stream whose head has been read already. */
class Resumed implements AsyncIterableIterator<Buffer> {
  constructor(
    private head: Buffer | undefined,
    private readonly rest: AsyncIterator<Buffer>,
  ) {}

  [Symbol.asyncIterator](): this {
    return this;
  }

  next(): Promise<IteratorResult<Buffer>> {
    const value = this.head;
    this.head = undefined;
    return value ? Promise.resolve({ value, done: false }) : this.rest.next();
  }

  return(): Promise<IteratorResult<Buffer>> {
    return this.rest.return?.() ?? Promise.resolve({ value: undefined, done: true });
  }
}

/**
 * Buffers the head of a stream until it is `enough`. `all` is the whole stream, and the head is its
 * first chunk.
 */
export async function peek(
  chunks: ByteStream,
  enough: (head: Buffer) => boolean,
): Promise<{ head: Buffer; all: ByteStream }> {
  const iterator = chunks[Symbol.asyncIterator]();
  let head = NO_BYTES;
  for (let next; !(next = await iterator.next()).done;) {
    const isFirst = head.length === 0;
    head = isFirst ? next.value : Buffer.concat([head, next.value]);
    if (enough(head)) break;
    if (isFirst) head = Buffer.from(head);
  }
  return { head, all: new Resumed(head, iterator) };
}

/** Closes a stream that will not be read to its end. */
export async function abandon(chunks: ByteStream): Promise<void> {
  await chunks[Symbol.asyncIterator]().return?.();
}

/** The bytes that a parser has not used yet. Parts of them may be kept. */
export interface Window {
  readonly bytes: Buffer;
  readonly isLast: boolean;
  /** The parser sets this. What lies past it starts the next window. */
  used: number;
}

export async function* retained(chunks: ByteStream): AsyncGenerator<Window> {
  let held: Buffer[] = [];
  let length = 0;
  let wanted = 0;
  for await (const chunk of chunks) {
    if ((length += chunk.length) < wanted) {
      held.push(Buffer.from(chunk));
      continue;
    }
    const window = { bytes: Buffer.concat([...held, chunk]), isLast: false, used: 0 };
    yield window;
    held = [window.bytes.subarray(window.used)];
    length -= window.used;
    // Waiting for twice the bytes keeps the time for a long value linear.
    wanted = length < 64 * 1024 ? 0 : 2 * length;
  }
  yield { bytes: Buffer.concat(held), isLast: true, used: 0 };
}
