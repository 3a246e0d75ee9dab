import { copyBytes, sameBytes } from './buffer';

/** As in src/json/kernel.ts. */
export const enum Role {
  STOP = 1,
  SHOWN = 2,
  SHOWN_WHOLE = 4,
}

const BUCKETS: usize = 64;

/** A key on a wanted path. */
@unmanaged
export class Node {
  parent: Node | null = null;
  child: Node | null = null;
  sibling: Node | null = null;
  /** A hash table of its children, which rules out most keys at once. Fresh memory is all zeros. */
  buckets: usize = heap.alloc(4 * BUCKETS);
  nextInBucket: Node | null = null;
  key: usize = 0;
  keyLength: usize = 0;
  depth: u32 = 0;
  /** Where a row's record has the start and end of this key's value. */
  offset: usize = 0;
  roles: i32 = 0;
}

export const root = new Node();

/** A row's record is a word that says whether the walk was sure of it, padding, and a span for each node. */
export let recordBytes: usize = 8;

/** Stands for every key that is on no wanted path. */
export const unwanted = new Node();

// @inline
function bucketOf(node: Node, key: usize, length: usize): usize {
  // An empty key has no first byte of its own, so `addKey` ends each key with a quote too.
  return node.buckets + 4 * ((length + 3 * load<u8>(key)) & (BUCKETS - 1));
}

// @inline
export function childOf(node: Node, key: usize, length: usize): Node | null {
  let child = load<Node | null>(bucketOf(node, key, length));
  while (child) {
    if (child.keyLength === length) if (sameBytes(child.key, key, length)) break;
    child = child.nextInBucket;
  }
  return child;
}

/** Finds or adds the child of a node, or of the root for `null`. */
export function addKey(parent: Node | null, key: usize, length: usize, roles: i32): Node {
  const node = parent ? parent : root;
  store<u8>(key + length, 0x22);
  let child = childOf(node, key, length);
  if (!child) {
    child = new Node();
    child.parent = parent;
    child.sibling = node.child;
    child.key = heap.alloc(length + 16);
    child.keyLength = length;
    child.depth = node.depth + 1;
    child.offset = recordBytes;
    copyBytes(child.key, key, length);
    recordBytes += 8;
    node.child = child;
    child.nextInBucket = load<Node | null>(bucketOf(node, key, length));
    store<Node>(bucketOf(node, key, length), child);
  }
  child.roles |= roles;
  return child;
}
