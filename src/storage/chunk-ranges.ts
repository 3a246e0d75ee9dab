// Shared by the engine, which saves chunks, and the disk stores, which remove dead ones.

/** Chunk `n` starts at version `n` times this, which is a multiple of a bitmap's 4,096 versions. */
export const CHUNK_VERSIONS = 8192;

/** Fewer objects than this are read faster than a chunk is. */
export const FEWEST_ROWS = 64;
