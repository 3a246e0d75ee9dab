import type { Group } from '../../aggregate/group-response.js';
import type { Json } from '../../value/json.js';
import type { Cells } from './flatten.js';

/** A group's key: a value for each path, or the start of a time bucket. */
type ParsedGroupKey = { key: string; value: Json }[] | string;

export function isBucket(key: string): boolean {
  return key.startsWith('"');
}

/** The values that name a group, by path. A time bucket has one, `time`. */
export function keyCells(key: string): Cells {
  const parsed = JSON.parse(key) as ParsedGroupKey;
  if (typeof parsed === 'string') return new Map([['time', parsed]]);
  return new Map(parsed.map((entry) => [entry.key, entry.value]));
}

/** A group as a flat row: its key, then its measures. */
export function groupCells(key: string, group: Group): Cells {
  const cells = keyCells(key);
  // The data may have a path called `count`, `value` or `uuids`.
  const add = (name: string, value: Json | undefined): void => {
    if (value !== undefined) cells.set(cells.has(name) ? `aggregation_${name}` : name, value);
  };
  add('count', group.aggregation_count.count);
  add('value', group.aggregation_value?.value);
  for (const [path, { count }] of Object.entries(group.unique_counts ?? {})) {
    add(`unique_counts.${path}`, count);
  }
  for (const [path, values] of Object.entries(group.unique_values ?? {})) {
    add(`unique_values.${path}`, values);
  }
  // A server spells out the members that were not asked for, as empty ones.
  if (group.aggregation_uuids?.length) add('uuids', group.aggregation_uuids);
  return cells;
}

export const sizeOf = ([, group]: [string, Group]): number => group.aggregation_count.count;

/** Groups go largest first, and time buckets oldest first. */
export function inReadingOrder(groups: Readonly<Record<string, Group>>): [string, Group][] {
  const entries = Object.entries(groups);
  return isBucket(entries[0]?.[0] ?? '') ? entries : entries.sort((a, b) => sizeOf(b) - sizeOf(a));
}
