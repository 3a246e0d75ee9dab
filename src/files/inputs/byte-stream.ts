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
