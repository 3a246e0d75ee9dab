// Finds a key that an object has twice, which a store must not keep as it is written.

const SLOTS: u32 = 4096;
/** Open addressing: the number of the row, then a hash of a key and its object. */
const seen = memory.data(8 * SLOTS, 8);
let row: u32 = 0;
let keys: u32 = 0;

export function forgetKeys(): void {
  row++;
  keys = 0;
}

/** Whether the object at an address may have had this key before. It is never wrongly false. */
export function mayRepeat(object: usize, key: usize, length: usize): bool {
  if (++keys > SLOTS / 2) return true;
  let mixed = (u64(object) << 32) | length;
  for (; length > 8; key += 8, length -= 8) {
    mixed = (mixed ^ load<u64>(key)) * 0x9e3779b97f4a7c15;
    mixed ^= mixed >> 32;
  }
  mixed *= 0x9e3779b97f4a7c15;
  if (length > 0) mixed ^= load<u64>(key) << (64 - 8 * length);
  const hash = u32(((mixed ^ (mixed >> 32)) * 0x9e3779b97f4a7c15) >> 32);
  let slot = hash & (SLOTS - 1);
  for (; load<u32>(seen + 8 * slot) === row; slot = (slot + 1) & (SLOTS - 1)) {
    if (load<u32>(seen + 8 * slot, 4) === hash) return true;
  }
  store<u32>(seen + 8 * slot, row);
  store<u32>(seen + 8 * slot, hash, 4);
  return false;
}
