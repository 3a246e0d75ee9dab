import type { Path } from '../value/path.js';

/** A value as the filter spells it. What it means depends on the stored value that it meets. */
export interface Literal {
  /** A `bare` text may also be a number or a boolean; a `quoted` one may not. */
  readonly kind: 'quoted' | 'bare' | 'date' | 'now';
  /** Without quotes or escapes: the text, the time of `date(…)`, or the duration of `now(…)`. */
  readonly text: string;
}

export type Comparison = '==' | '!=' | '<' | '<=' | '>' | '>=';

/** A test of the values that one path reaches. */
export type Condition =
  | {
      readonly kind: 'compare';
      readonly path: Path;
      readonly operator: Comparison;
      readonly value: Literal;
    }
  | {
      readonly kind: 'member';
      readonly path: Path;
      readonly operator: 'in' | 'contains';
      readonly negated: boolean;
      readonly values: readonly Literal[];
    }
  | { readonly kind: 'matches'; readonly path: Path; readonly pattern: string }
  | { readonly kind: 'exists'; readonly path: Path; readonly negated: boolean };

/** A parsed filter: plain, read-only data. The blank filter is an `and` of nothing. */
export type Filter =
  | Condition
  | { readonly kind: 'and'; readonly operands: readonly Filter[] }
  | { readonly kind: 'or'; readonly operands: readonly Filter[] }
  | { readonly kind: 'not'; readonly operand: Filter };

/** The filter that matches everything. */
export const EVERYTHING: Filter = { kind: 'and', operands: [] };

/** A filter's conditions, left to right. */
export function conditionsOf(filter: Filter): Condition[] {
  switch (filter.kind) {
    case 'not':
      return conditionsOf(filter.operand);
    case 'and':
    case 'or':
      return filter.operands.flatMap(conditionsOf);
    default:
      return [filter];
  }
}
