/** Chunks of bytes. Buffers are reused, so a chunk is valid only until the next one is requested. */
export type ByteStream = AsyncIterable<Buffer>;

/** Buffers the head of a stream until it is `enough`. `all` is the whole stream, head included. */
export async function peek(
  chunks: ByteStream,
  enough: (head: Buffer) => boolean,
): Promise<{ head: Buffer; all: ByteStream }> {
  const iterator = chunks[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (!enough(head)) {
    const next = await iterator.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  let first: Buffer | undefined = head;
  const resumed: AsyncIterator<Buffer> = {
    next() {
      const value = first;
      first = undefined;
      return value ? Promise.resolve({ value }) : iterator.next();
    },
    return: async () => (await iterator.return?.()) ?? { done: true, value: undefined },
  };
  return { head, all: { [Symbol.asyncIterator]: () => resumed } };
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
