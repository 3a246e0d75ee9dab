export { Code, TrommelError, type Position } from '../errors.js';
export type { Limits } from '../limits.js';
export type { Path } from '../value/path.js';
export { compileFilter, type CompileOptions } from './compile.js';
export { parseFilter, type ParseOptions } from './parse.js';
export type { Predicate } from './predicate.js';
export { printFilter } from './print.js';
export { filter, type FilterValue } from './template.js';
export type { Comparison, Condition, Expression, Filter, Literal } from './tree.js';
