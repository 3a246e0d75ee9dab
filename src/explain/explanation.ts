import type { Placement } from '../plan/executor.js';

export type HintReason =
  | 'EMPTY_SCOPE'
  | 'UNKNOWN_PATH'
  | 'UNKNOWN_VALUE'
  | 'SUBSTRING'
  | 'QUOTED_NUMBER'
  | 'QUOTED_BOOLEAN'
  | 'ENUM_ORDER'
  | 'UNREAD_VALUE'
  | 'VERSION_AS_TEXT'
  | 'ORDERED_AS_TEXT'
  | 'BARE_PATH'
  | 'JOIN_TYPES'
  | 'NO_MATCH'
  | 'NO_OVERLAP'
  | 'EMPTY_WINDOW'
  | 'PAST_THE_END'
  | 'NONE_KEPT'
  | 'TRAVERSE';

/** A likely cause of an answer that is not the one expected. */
export interface Hint {
  /** Stable, where the message is for people. */
  reason: HintReason;
  message: string;
  /** The path at fault, if one is. */
  path?: string;
  /** What to write instead: a path, a value or a condition, in the filter's syntax. */
  suggestion?: string;
}

/** A request as it was understood. It holds only the parts that have an effect. */
export interface PlanSummary {
  kind: string;
  /** Namespaces, where `a.*` is `a` and all below it. Absent where every object is in scope. */
  scope?: string[];
  /** Namespaces whose objects are in scope if they have `propagate: true`. */
  inherited?: string[];
  filter: string;
  /** What `now()` means. */
  now: string;
  /** What is done with the objects in scope, in order. */
  steps: string[];
}

/** Why a request has the answer that it has. */
export interface Explanation {
  plan: PlanSummary;
  in_scope: number;
  /** Objects in scope that pass the filter. */
  matched: number;
  /** Those of them that `keep` references leave, if there are any such. */
  kept?: number;
  /** Each condition by itself, left to right, with how many objects in scope it matches. */
  conditions: { condition: string; matched: number }[];
  hints: Hint[];
  /** Where each part runs, on a store that runs plans itself. */
  placement?: Placement[];
  /** Each reference by its key, explained over all objects in its scope, whatever their parents. */
  references?: Record<string, Explanation>;
}
