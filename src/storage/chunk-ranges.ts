// What the engine, which saves chunks, and the disk stores, which remove dead ones, agree on.

/** Chunk `n` is for the versions from `n` times this. It is a multiple of a bitmap's 4,096. */
export const CHUNK_VERSIONS = 8192;

/** Fewer objects than this are read faster than a chunk is. */
export const FEWEST_ROWS = 64;
