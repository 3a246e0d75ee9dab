/** Reads take up to 16 bytes at once, so every buffer has at least this many to spare. */
const PADDING: usize = 32;

/** Bytes that grow. Nothing is ever freed: an instance lives only as long as its shredder. */
@unmanaged
export class Buffer {
  start: usize = heap.alloc(PADDING);
  length: usize = 0;
  capacity: usize = 0;

  /** Adds `count` bytes of any content, and gives their address. Earlier addresses go stale. */
  // @inline
  extend(count: usize): usize {
    const at = this.length;
    this.length += count;
    if (this.length > this.capacity) this.grow();
    return this.start + at;
  }

  /** Starts again with `count` bytes of any content. */
  reset(count: usize): usize {
    this.length = 0;
    return this.extend(count);
  }

  private grow(): void {
    this.capacity = max(this.length, 2 * this.capacity);
    this.start = heap.realloc(this.start, this.capacity + PADDING);
  }
}

/** `memory.copy` is a call out of WebAssembly, which costs more than copying a short value. */
// @inline
export function copyBytes(to: usize, from: usize, length: usize): void {
  for (let i: usize = 0; i < length; i += 16) v128.store(to + i, v128.load(from + i));
}

// @inline
export function sameBytes(a: usize, b: usize, length: usize): bool {
  for (; length > 16; a += 16, b += 16, length -= 16) {
    if (v128.any_true(v128.xor(v128.load(a), v128.load(b)))) return false;
  }
  // The lowest bit that is clear marks the first difference.
  return usize(ctz(~i8x16.bitmask(i8x16.eq(v128.load(a), v128.load(b))))) >= length;
}
