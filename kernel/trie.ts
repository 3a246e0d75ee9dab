import { copyBytes, sameBytes } from './buffer';

/** A key on a wanted path. */
@unmanaged
export class Node {
  parent: Node | null = null;
  child: Node | null = null;
  sibling: Node | null = null;
  /** A bit for the length of each child's key, modulo 64, which rules out most keys at once. */
  lengths: u64 = 0;
  key: usize = 0;
  keyLength: usize = 0;
  depth: u32 = 0;
  /** Where a row's record has the start and end of this key's value. */
  offset: usize = 0;
  /** Whether a row that has this key is left to the caller. */
  stops: bool = false;
}

export const root = new Node();

/** A row's record is a word that says whether the walk was sure of it, padding, and a span for each node. */
export let recordBytes: usize = 8;

// @inline
export function childOf(node: Node, key: usize, length: usize): Node | null {
  if (!((node.lengths >> length) & 1)) return null;
  let child = node.child;
  while (child) {
    if (child.keyLength === length && sameBytes(child.key, key, length)) break;
    child = child.sibling;
  }
  return child;
}

/** Finds or adds the child of a node, or of the root for `null`. */
export function addKey(parent: Node | null, key: usize, length: usize, stops: bool): Node {
  const node = parent ? parent : root;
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
    node.lengths |= u64(1) << length;
  }
  if (stops) child.stops = true;
  return child;
}
