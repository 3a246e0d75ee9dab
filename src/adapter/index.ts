// `trommel/adapter`: what a store with its own `executor` needs.
export { streamExecutor, type RowSource, type Selection } from './stream-executor.js';
export { cursorGone } from '../plan/executor.js';
export {
  checkFormat,
  closed as storeClosed,
  damaged as storeDamaged,
  notAStore,
  storeNotFound,
  readOnly as storeReadOnly,
} from '../storage/store-errors.js';

export type { Grouping } from '../aggregate/grouping.js';
export type { Answer, Executor, Placement, Reader, Run } from '../plan/executor.js';
export type { Page, Plan, ReferencePlan } from '../plan/plan.js';
export type { Scope } from '../plan/scope.js';
