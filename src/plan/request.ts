import type { Operator } from '../aggregate/grouping.js';
import type { Interval } from '../value/buckets.js';

/** A parameter that is `null`, `""` or `0` is absent. */
type Optional<T> = T | null | undefined;

export type SortOrder = `SORT_ENTRY_ORDER_${'UNSPECIFIED' | 'ASC' | 'DESC'}`;
export type TimeInterval = `GROUP_BY_TIME_INTERVAL_${'UNSPECIFIED' | Uppercase<Interval>}`;

export interface SortParameters {
  /** Comma-separated paths or expressions, each with an optional `asc` or `desc`. */
  path?: Optional<string>;
  order?: Optional<SortOrder>;
}

interface AggregationParameters {
  /** Comma-separated paths. */
  aggregation_paths?: Optional<string>;
  show_aggregation_uuids?: Optional<boolean>;
  /** The path whose numbers make each group's `aggregation_value`. */
  aggregation_value_field?: Optional<string>;
  aggregation_operator?: Optional<Operator>;
}

export interface GroupParameters extends AggregationParameters {
  unique_count_paths?: Optional<string>;
  unique_value_paths?: Optional<string>;
  /** Groups by each element of a list, not by the whole list. */
  unwind?: Optional<boolean>;
  /** Keeps only this many groups, largest first. */
  limit?: Optional<number>;
}

export interface GroupByTimeParameters extends AggregationParameters {
  interval?: Optional<TimeInterval>;
  group_size?: Optional<number>;
  start_time?: Optional<string>;
  end_time?: Optional<string>;
  /** `sum` makes counts and values cumulative. */
  mode?: Optional<'count' | 'sum'>;
}

export interface SummaryParameters {
  /** `expression [as name], …`. Without it there is exactly one group. */
  by?: Optional<string>;
  /** `measure [as name], …`. The default is `count()`. */
  measures?: Optional<string>;
  /** A filter over the summary's columns, by name. */
  having?: Optional<string>;
  /** Comma-separated names of columns, each with an optional `asc` or `desc`. */
  sort?: Optional<string>;
  /** How many rows to keep. */
  limit?: Optional<number>;
}

/** What to list, and how. */
export interface ListParameters {
  /** In a list, each is parsed alone, and all must hold. */
  filter?: Optional<string | readonly string[]>;
  mask?: Optional<string>;
  /** `expression [as name], …`: makes each object a flat row of these columns. */
  select?: Optional<string>;
  summary?: Optional<SummaryParameters>;
  traverse?: Optional<boolean>;
  count?: Optional<boolean>;
  /** Adds the count beside the page. */
  total?: Optional<boolean>;
  sort?: Optional<SortParameters>;
  page_size?: Optional<number>;
  page_token?: Optional<number>;
  page_id?: Optional<string>;
  /** `start`, and then each response's `next_page_cursor`. */
  page_cursor?: Optional<string>;
  disable_pagination?: Optional<boolean>;
  group?: Optional<GroupParameters>;
  group_by_time?: Optional<GroupByTimeParameters>;
  ci_run_uuid?: Optional<string>;
  /** Accepted, with no effect. */
  action?: Optional<string>;
}

/** A list, with the lists to run for each of its objects. */
export interface QuerySpec<Kind extends string = string> {
  kind: Kind;
  list_parameters?: Optional<ListParameters>;
  references?: Optional<readonly Reference[]>;
  /** In a reference: the key of its result under `meta.references`. The default is the kind. */
  return_as?: Optional<string>;
}

export interface Reference {
  /** A path in the parent. The default is `uuid`. */
  connect_from?: Optional<string>;
  /** A path in the child. The default is `meta.parent_uuid`. */
  connect_to?: Optional<string>;
  /** Keeps only the parents that have a child passing the reference's filter, or that have none. */
  keep?: Optional<'matched' | 'unmatched'>;
  query_spec: QuerySpec;
}
