// Every list parameter. The names that the planner accepts, the HTTP query string, the OpenAPI
// document and the command's flags all come from this table.
import { OPERATORS } from '../aggregate/grouping.js';
import { INTERVALS } from '../value/buckets.js';
import type { TableFor } from './parameter.js';
import type {
  GroupByTimeParameters,
  GroupParameters,
  ListParameters,
  SortParameters,
  SummaryParameters,
  TimeInterval,
} from './request.js';

export const SORT: TableFor<SortParameters> = {
  path: {
    type: 'commas',
    description: 'The paths or expressions to sort by, each with an optional asc or desc.',
    flag: {
      usage: '--sort-path <paths>',
      help: 'sort by these paths, each with an optional asc or desc',
    },
  },
  order: {
    type: 'string',
    choices: ['SORT_ENTRY_ORDER_UNSPECIFIED', 'SORT_ENTRY_ORDER_ASC', 'SORT_ENTRY_ORDER_DESC'],
    description: 'The default is ascending.',
    flag: {
      usage: '--sort-order <order>',
      help: 'ascending or descending',
      short: {
        prefix: 'SORT_ENTRY_ORDER_',
        words: { ascending: 'asc', descending: 'desc', asc: 'asc', desc: 'desc' },
      },
    },
  },
};

/** The rows that `group` and `group_by_time` share. Their flags start with `prefix`. */
const aggregation = (prefix: string, noun: string) =>
  ({
    show_aggregation_uuids: {
      type: 'boolean',
      description: 'Lists the uuids in each group.',
      flag: { usage: `${prefix}-show-aggregation-uuids`, help: `list each ${noun}'s uuids` },
    },
    aggregation_value_field: {
      type: 'string',
      description: "The path whose numbers make each group's aggregation_value.",
      last: true,
      flag: { usage: `${prefix}-aggregation-value-field <path>`, help: 'total these numbers' },
    },
    aggregation_operator: {
      type: 'string',
      choices: OPERATORS,
      description: 'How those numbers are combined. The default is sum.',
      last: true,
      flag: { usage: `${prefix}-aggregation-operator <op>`, help: 'how to total them' },
    },
  }) as const;

export const GROUP: TableFor<GroupParameters> = {
  aggregation_paths: {
    type: 'commas',
    description: 'The paths to group by.',
    flag: { usage: '--group-aggregation-paths <paths>', help: 'group by these paths', first: true },
  },
  ...aggregation('--group', 'group'),
  unique_count_paths: {
    type: 'commas',
    description: 'Paths whose distinct values are counted in each group.',
    flag: { usage: '--group-unique-count-paths <paths>', help: 'count distinct values' },
  },
  unique_value_paths: {
    type: 'commas',
    description: 'Paths whose distinct values are listed in each group.',
    flag: { usage: '--group-unique-value-paths <paths>', help: 'list distinct values' },
  },
  unwind: {
    type: 'boolean',
    description: 'Groups by each element of a list, not by the whole list.',
    flag: { usage: '--group-unwind', help: 'group by each element of a list', first: true },
  },
  limit: {
    type: 'integer',
    description: 'Keeps only this many groups, largest first.',
    flag: { usage: '--group-limit <n>', help: 'keep the largest groups', first: true },
  },
};

export const GROUP_BY_TIME: TableFor<GroupByTimeParameters> = {
  aggregation_paths: {
    type: 'commas',
    description: 'The paths whose times choose the buckets.',
    flag: {
      usage: '--group-by-time-aggregation-paths <paths>',
      help: 'bucket by these times',
      first: true,
    },
  },
  ...aggregation('--group-by-time', 'bucket'),
  interval: {
    type: 'string',
    choices: ['unspecified', ...INTERVALS].map(
      (name) => `GROUP_BY_TIME_INTERVAL_${name.toUpperCase()}` as TimeInterval,
    ),
    description: 'The unit of a bucket. The default is a day.',
    flag: {
      usage: '--group-by-time-interval <interval>',
      help: INTERVALS.join(', '),
      first: true,
      short: {
        prefix: 'GROUP_BY_TIME_INTERVAL_',
        words: Object.fromEntries(INTERVALS.map((name) => [name, name])),
      },
    },
  },
  group_size: {
    type: 'integer',
    description: 'Intervals in a bucket. The default is 1.',
    flag: { usage: '--group-by-time-group-size <n>', help: 'intervals in a bucket', first: true },
  },
  start_time: {
    type: 'string',
    description: 'The earliest time that counts.',
    flag: {
      usage: '--group-by-time-start-time <time>',
      help: 'the first time counted',
      first: true,
    },
  },
  end_time: {
    type: 'string',
    description: 'The latest time that counts. The default is now.',
    flag: {
      usage: '--group-by-time-end-time <time>',
      help: 'the last; the default is now',
      first: true,
    },
  },
  mode: {
    type: 'string',
    choices: ['count', 'sum'],
    description: 'With sum, counts and values are cumulative.',
    flag: { usage: '--group-by-time-mode <mode>', help: 'sum is cumulative', first: true },
  },
};

export const SUMMARY: TableFor<SummaryParameters> = {
  by: {
    type: 'commas',
    description: 'The expressions that make the groups, each with an optional "as name".',
    flag: {
      usage: '--by <expressions>',
      help: 'summarise by these, each with an optional "as name"',
    },
  },
  measures: {
    type: 'commas',
    description:
      'What to compute for each group, each with an optional "as name". The default is count().',
    flag: {
      usage: '--measure <measures>',
      help: 'such as count(), distinct(x), avg(x), max(x), percentile(x, 90)',
    },
  },
  having: {
    type: 'filter',
    description: "A filter over the summary's columns, by name.",
    flag: { usage: '--having <filter>', help: "keep the summary's rows that match" },
  },
  sort: {
    type: 'commas',
    description: 'The columns to sort by, each with an optional asc or desc.',
  },
  limit: { type: 'integer', description: 'How many rows to keep.' },
};

export const LIST: TableFor<ListParameters> = {
  filter: {
    type: 'filter',
    orList: true,
    description: 'Which objects to keep.',
    flag: {
      usage: '-f, --filter <filter>',
      help: 'keep the rows that match; repeat it to require several',
      first: true,
    },
  },
  mask: {
    type: 'commas',
    description: 'The fields to return. The default is all.',
    flag: { usage: '--field-mask <paths>', help: 'show only these paths' },
  },
  select: {
    type: 'commas',
    description: 'Expressions, each with an optional "as name", which make each object a flat row.',
    flag: {
      usage: '--select <expressions>',
      help: 'show these columns, each with an optional "as name"',
    },
  },
  summary: { type: 'object', heading: 'Summaries:', members: SUMMARY },
  traverse: {
    type: 'boolean',
    description: 'Includes the namespaces below this one.',
    flag: { usage: '--traverse', help: 'include the namespaces below -n', first: true },
  },
  count: {
    type: 'boolean',
    description: 'Gives the number of matches in place of the objects.',
    flag: { usage: '--count', help: 'count the rows instead of listing them' },
  },
  total: {
    type: 'boolean',
    description: 'Gives the number of matches beside the page.',
    flag: { usage: '--total', help: 'count all the matches as well' },
  },
  sort: { type: 'object', members: SORT },
  page_size: {
    type: 'integer',
    description: 'Objects in a page: 100 by default, 500 at most.',
    flag: { usage: '--page-size <n>', help: 'rows on a page, 500 at most' },
  },
  page_token: {
    type: 'integer',
    description: 'The offset at which the page starts.',
    flag: { usage: '--page-token <n>', help: 'skip this many rows' },
  },
  page_id: {
    type: 'string',
    description: 'The uuid after which the page starts.',
    flag: { usage: '--page-id <uuid>', help: 'start after this row' },
  },
  page_cursor: {
    type: 'string',
    description: '"start", and then the next_page_cursor of each response.',
    flag: {
      usage: '--page-cursor <cursor>',
      help: '"start", or the cursor that the last page gave',
    },
  },
  disable_pagination: {
    type: 'boolean',
    description: 'Gives one page, with no way on to the next.',
  },
  group: { type: 'object', heading: 'Groups:', members: GROUP },
  group_by_time: { type: 'object', heading: 'Time buckets:', members: GROUP_BY_TIME },
  ci_run_uuid: {
    type: 'string',
    description: 'Keeps only objects with this context.id.',
    flag: { usage: '--pr-uuid <id>', help: 'keep the rows of one pull-request scan', first: true },
  },
  action: { type: 'string', description: 'Accepted, with no effect.' },
};

/** The members of a query's spec, and of one of its references. */
export const QUERY_SPEC = ['kind', 'list_parameters', 'references', 'return_as', 'with'] as const;
export const REFERENCE = [
  'connect_from',
  'connect_to',
  'keep',
  'query_spec',
  'connect_operator',
] as const;
