/** Bytes in order. A chunk holds only until the next one is asked for. */
export type ByteStream = AsyncIterable<Buffer>;

/** Reads on until `enough` holds or the input ends. `all` starts from the beginning again. */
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

/** Ends the reading of chunks that nobody will go through. */
export async function abandon(chunks: ByteStream): Promise<void> {
  await chunks[Symbol.asyncIterator]().return?.();
}
