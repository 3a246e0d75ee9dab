import { pastLimit, type Limits } from '../limits.js';
import { parsePath, printPath, splitList, type Path } from '../value/path.js';
import { longerThan } from '../value/text.js';
import type { Instant } from '../value/time.js';
import type { Fields } from './fields.js';
import type { Scope } from './scope.js';

/** What a query needs to know of a kind. */
export interface KindFacts {
  readonly kind: string;
  /** The name of its list response, such as `ListFindingsResponse`. */
  readonly listType: string;
  /** Paths that hold lists. */
  readonly listPaths: readonly string[];
  /** For a path, the order in which its values sort. */
  readonly orders: Readonly<Record<string, readonly string[]>>;
}

/** Everything outside a request that its plan depends on. */
export interface PlanContext {
  readonly limits: Limits;
  readonly now: Instant;
  /** The package in `@type`. The default is `trommel.v1`. */
  readonly typePackage?: string | undefined;
  /** Throws for a kind that is unknown, or that the caller may not list. */
  kind(name: string): KindFacts;
  scope(kind: string, traverse: boolean): Scope | undefined;
  /** Ignores unknown parameters instead of refusing them. */
  readonly lenient?: boolean | undefined;
  /** Without a `page_size`, the outermost list gives every match. */
  readonly unpaged?: boolean | undefined;
  /** Replaces the cap on the outermost list's `page_size`. */
  readonly maxPageSize?: number | undefined;
}

const isPath = (path: Path) => (text: string) => printPath(parsePath(text)) === printPath(path);

export function declaresList(kind: KindFacts, path: Path): boolean {
  return kind.listPaths.some(isPath(path));
}

export function declaredOrder(kind: KindFacts, path: Path): readonly string[] {
  const name = Object.keys(kind.orders).find(isPath(path));
  return name === undefined ? [] : kind.orders[name]!;
}

/** The items of a parameter that lists paths. */
export function listItems<Name extends string>(
  fields: Fields<Name>,
  name: Name,
  limits: Limits,
): string[] {
  const text = fields.text(name) ?? '';
  const field = fields.field(name);
  if (longerThan(text, limits.listPathBytes)) throw pastLimit(limits, 'listPathBytes', { field });
  const items = splitList(text);
  if (items.length > limits.listPaths) throw pastLimit(limits, 'listPaths', { field });
  return items;
}
