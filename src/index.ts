import { memory } from '../adapters/memory/index.js';
import type { Engine, EngineOptions } from './engine/api.js';
import { openEngine } from './engine/engine.js';
import type { KindDefinition } from './kinds/kind.js';
import type { TypesWith } from './kinds/resource.js';

/** Opens an engine. With no options it keeps the built-in kinds in memory. */
export function createEngine<const Definition extends KindDefinition = never>(
  options?: EngineOptions<Definition>,
): Promise<Engine<TypesWith<Definition>>> {
  return openEngine(options, memory) as Promise<Engine<TypesWith<Definition>>>;
}

export { typed, type Typed } from './engine/typed.js';
export { explanationText } from './explain/explanation-text.js';
export * from './filter/index.js';
export { defineKind } from './kinds/kind.js';
export { schema, type Infer, type Schema } from './kinds/schema.js';
export { DEFAULT_LIMITS } from './limits.js';
export { fromRows, type Rows, type RowsOptions } from './rows/from-rows.js';

export type { Group } from './aggregate/group-response.js';
export type { Stats } from './engine/database.js';
export type * from './engine/api.js';
export type { Violation } from './errors.js';
export type { Explanation, Hint, HintReason, PlanSummary } from './explain/explanation.js';
export type { Meta, ScanContext } from './kinds/envelope.js';
export type { Catalogue, Kind, KindDefinition, Operation } from './kinds/kind.js';
export type * from './kinds/resource.js';
export type * from './plan/request.js';
export type * from './plan/response.js';
export type * from './storage/store.js';
export type { Json, JsonObject } from './value/json.js';
