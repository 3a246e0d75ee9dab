import type { Dictionary } from '../../aggregate/vector.js';
import type { ShreddedVector } from '../../json/vector-builder.js';
import type { ColumnSpec } from '../columns/data/column-spec.js';

/** Reads one input in some rows of the present block. Row `i` of the vector is `rows[i]`. */
export type VectorReader = (rows: Int32Array) => ShreddedVector;

/**
 * How a source that shreds its rows is told of an input, before its first block. With a dictionary,
 * the codes are that dictionary's. Without, a code keeps its meaning while `values` is the same array.
 */
export type OpenVector = (spec: ColumnSpec, dictionary?: Dictionary) => VectorReader;
