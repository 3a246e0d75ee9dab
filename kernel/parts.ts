// Writes rows again with only the keys that are shown, so that the rest of them is never parsed.
import { Buffer, copyBytes } from './buffer';
import { Node, recordBytes, Role, root } from './trie';
import { Byte, byteAt, records } from './walk';

function put(out: Buffer, byte: i32): void {
  store<u8>(out.extend(1), byte);
}

/** The shown child whose value comes first after `position`, so that keys keep the row's order. */
function nextShown(node: Node, record: usize, position: u32): Node | null {
  let next: Node | null = null;
  let least = u32.MAX_VALUE;
  let child = node.child;
  while (child) {
    const start = load<u32>(record + child.offset);
    if (child.roles & Role.SHOWN && start > position && start < least) {
      next = child;
      least = start;
    }
    child = child.sibling;
  }
  return next;
}

function writeObject(out: Buffer, node: Node, record: usize): void {
  put(out, Byte.OPEN_OBJECT);
  let start: u32 = 0;
  for (let child = nextShown(node, record, 0); child; child = nextShown(node, record, start)) {
    if (start) put(out, Byte.COMMA);
    start = load<u32>(record + child.offset);
    // The opening quote, the key as it was spelled, the closing quote and a colon.
    const key = out.extend(child.keyLength + 3);
    store<u8>(key, Byte.QUOTE);
    copyBytes(key + 1, child.key, child.keyLength);
    store<u16>(key + 1 + child.keyLength, Byte.QUOTE | (Byte.COLON << 8));
    if (child.roles & Role.SHOWN_WHOLE || byteAt(start) !== Byte.OPEN_OBJECT) {
      const length = load<u32>(record + child.offset, 4) - start;
      copyBytes(out.extend(length), start, length);
    } else writeObject(out, child, record);
  }
  put(out, Byte.CLOSE_OBJECT);
}

/** Writes the part of each of the rows whose numbers are at `rows`, followed by a comma. */
export function writeParts(out: Buffer, rows: usize, count: usize): void {
  out.reset(0);
  for (const end = rows + 4 * count; rows < end; rows += 4) {
    writeObject(out, root, records.start + load<u32>(rows) * recordBytes);
    put(out, Byte.COMMA);
  }
}
