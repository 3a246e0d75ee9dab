import { memory } from '../adapters/memory/index.js';
import type { Engine, EngineOptions } from './engine/api.js';
import { openEngine } from './engine/engine.js';

/** Opens an engine. With no options it keeps the built-in kinds in memory. */
export function createEngine(options?: EngineOptions): Promise<Engine> {
  return openEngine(options, memory);
}

export * from './filter/index.js';
export { schema, type Infer, type Schema } from './kinds/schema.js';
export { DEFAULT_LIMITS } from './limits.js';

export type { Group } from './aggregate/totals.js';
export type { Stats } from './columns/database.js';
export type * from './engine/api.js';
export type { Violation } from './errors.js';
export type { Catalogue, Kind, KindDefinition, Operation } from './kinds/kind.js';
export type * from './plan/request.js';
export type * from './plan/response.js';
export type * from './storage/store.js';
export type { Json, JsonObject } from './value/json.js';
