import type { Input, ValueView } from '../../../aggregate/vector.js';
import { evaluatorOver } from '../../../filter/expression/evaluate.js';
import { printExpression } from '../../../filter/print.js';
import { readsClock } from '../../../filter/tree.js';
import type { Path } from '../../../value/path.js';
import type { Instant } from '../../../value/time.js';

/** An input, with the key that names its column. */
export interface ColumnSpec extends Input {
  readonly key: string;
  /** For an expression: the request's clock, and the column of each of its paths, left to right. */
  readonly derived?: { readonly now: Instant; readonly sources: readonly ColumnSpec[] };
  /** Its values depend on the clock, so no other query can use its column. */
  readonly transient?: boolean;
}

export function columnSpec(view: ValueView, path: Path, mask?: readonly Path[]): ColumnSpec {
  return {
    view,
    path,
    mask,
    key: view + JSON.stringify(path) + (mask ? JSON.stringify(mask) : ''),
  };
}

export function specOf({ view, path, expression, mask }: Input, now: Instant): ColumnSpec {
  const spec = columnSpec(view, path, mask);
  if (!expression) return spec;
  const sources: ColumnSpec[] = [];
  evaluatorOver(expression, now, (inner, maps) => {
    sources.push(
      columnSpec(
        maps === 'none' ? 'reached' : 'elements',
        inner,
        maps === 'count' ? [] : undefined,
      ),
    );
    return () => [];
  });
  const key = spec.key + printExpression(expression);
  return { ...spec, key, expression, derived: { now, sources }, transient: readsClock(expression) };
}

export const UUID = columnSpec('reached', ['uuid']);
export const NAMESPACE = columnSpec('reached', ['tenant_meta', 'namespace']);
