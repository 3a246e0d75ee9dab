// `-o html`: an answer as one page, with the question, a chart and the table.
import type { Group } from '../../aggregate/group-response.js';
import { Spool } from '../../files/spool.js';
import type { ListResponse } from '../../plan/response.js';
import type { Json, JsonObject } from '../../value/json.js';
import { counted } from '../../wording.js';
import { cellText } from './cell-text.js';
import { cellsAt, withSelected, type Cells, type OutputBatches } from './flatten.js';
import { groupCells, inReadingOrder, isBucket, keyCells } from './group-rows.js';
import { printChart, printPage, printTable, type Question } from './html-page.js';
import type { ChartStyle, Layout } from './layout.js';
import { objectCells } from './object-table.js';
import { write } from './streams.js';
import { forReading, sheetOf, type Sheet } from './summary.js';

interface PageOptions {
  readonly question?: Question | undefined;
  readonly layout?: Layout | undefined;
  readonly fieldMask?: string | undefined;
}

const BARS: ChartStyle = { ordered: false, unit: undefined, additive: true, collation: [] };
/** Rows are counted by a column that has no more values than this, and drawn one by one if no more than twice as many. */
const FEW = 15;
/** Of the columns that suit, these are the ones to count by. */
const TELLING = ['change', 'spec.level'];

const NO_ROWS = '<p>No row matches.</p>\n';

/** A summary, groups or a count. `table` is the same answer pivoted, if that was asked for. */
function printSheetPage(
  question: Question,
  sheet: Sheet,
  style: ChartStyle,
  table = sheet,
): Promise<void> {
  const by = sheet.keys.length > 0 ? ` by ${sheet.keys.join(', ')}` : '';
  return printPage(question, sheet.measures.join(', ') + by, async () => {
    if (sheet.rows.length === 0) return write(NO_ROWS);
    const { rows, figures } = forReading(table);
    const names = [...table.keys, ...table.measures];
    await printChart(sheet, style);
    await printTable(names, figures, [
      rows.map((row) => names.map((name) => cellText(row.get(name)))),
    ]);
  });
}

interface Column {
  numeric: boolean;
  /** How many rows have each value, until there are too many values. */
  counts: Map<string, number> | undefined;
}

/** Bars of a chosen number for each of a few rows, else the rows counted by a column, else their number. */
function rowsChart(
  columns: ReadonlyMap<string, Column>,
  first: readonly Cells[],
  count: number,
  chosen: (name: string) => boolean,
): Sheet {
  const all = [...columns];
  const [measure] = all.find(([name, { numeric }]) => numeric && chosen(name)) ?? [];
  const texts = all.filter(([, { numeric }]) => !numeric).map(([name]) => name);
  const isUnique = (name: string): boolean =>
    new Set(first.map((row) => cellText(row.get(name)))).size === count;
  const label = [...texts.filter((name) => name === 'meta.name'), ...texts].find(isUnique);
  if (measure && label) {
    const rows = first.map(
      (row) => new Map([label, measure].map((name) => [name, row.get(name) ?? null])),
    );
    return { keys: [label], measures: [measure], rows };
  }
  const suits = all.filter(
    ([name, { counts }]) =>
      counts && (TELLING.includes(name) || (counts.size > 1 && counts.size < count)),
  );
  const [name, { counts } = {} as Column] =
    TELLING.map((wanted) => suits.find(([each]) => each === wanted)).find(Boolean) ??
    suits[0] ??
    [];
  if (name === undefined)
    return { keys: [], measures: ['rows'], rows: [new Map([['rows', count]])] };
  const lacking = count - [...counts!.values()].reduce((sum, each) => sum + each, 0);
  const sizes: [Json, number][] = [
    ...counts!,
    ...(lacking > 0 ? [[null, lacking] as [null, number]] : []),
  ];
  const size = name === 'rows' ? 'count' : 'rows';
  const rows = sizes
    .sort((a, b) => b[1] - a[1])
    .map(
      ([value, each]) =>
        new Map<string, Json>([
          [name, value],
          [size, each],
        ]),
    );
  return { keys: [name], measures: [size], rows };
}

/** Every row, with every column. They wait in a spool, since the chart and the header come first. */
export async function printRowsPage(
  batches: OutputBatches<JsonObject>,
  { question, layout, fieldMask }: PageOptions,
  hasMore = false,
): Promise<void> {
  const references = new Set<string>();
  const cellsOf = withSelected(layout?.columns, objectCells(references, fieldMask));
  const chosen = (name: string): boolean => layout !== undefined || references.has(name);
  const columns = new Map<string, Column>();
  const first: Cells[] = [];
  let count = 0;
  const textsOf = (cells: Cells): string[] => {
    if (++count <= 2 * FEW) first.push(cells);
    for (const name of cells.keys())
      if (!columns.has(name)) columns.set(name, { numeric: true, counts: new Map() });
    return [...columns].map(([name, column]) => {
      const value = cells.get(name) ?? null;
      const text = cellText(value);
      if (value === null) return text;
      column.numeric &&= typeof value === 'number';
      if (column.counts?.set(text, (column.counts.get(text) ?? 0) + 1).size === FEW + 1)
        column.counts = undefined;
      return text;
    });
  };
  const spool = new Spool();
  function* spooled(): Generator<string[][]> {
    for (const text of spool) yield JSON.parse(text) as string[][];
  }
  try {
    for await (const batch of batches) spool.add(JSON.stringify(batch.map(cellsOf).map(textsOf)));
    const what =
      (hasMore ? 'The first ' : '') + counted(count, question!.flags.diff ? 'change' : 'row');
    await printPage(question!, what, async () => {
      if (count === 0) return write(NO_ROWS);
      const names = [...columns.keys()];
      await printChart(rowsChart(columns, first, count, chosen), BARS);
      await printTable(
        names,
        names.filter((name) => columns.get(name)!.numeric),
        spooled(),
      );
    });
  } finally {
    spool.close();
  }
}

function printGroupsPage(question: Question, groups: Record<string, Group>): Promise<void> {
  const entries = inReadingOrder(groups);
  const cells = entries.map(([key, group]) => groupCells(key, group));
  const [first] = entries[0] ?? ['[]'];
  const keys = [...keyCells(first).keys()];
  const names = [...new Set(cells.flatMap((row) => [...row.keys()]))];
  const measures = names.length > 0 ? names.filter((name) => !keys.includes(name)) : ['count'];
  const rows = cells.map((row) => cellsAt(Object.fromEntries(row), names));
  const { interval, group_size: size } = question.parameters.group_by_time ?? {};
  const unit = /_(?!UNSPECIFIED)([A-Z]+)$/.exec(interval ?? '')?.[1]!.toLowerCase() ?? 'day';
  const style = isBucket(first) ? { ...BARS, ordered: true, unit, units: size || 1 } : BARS;
  return printSheetPage(question, { keys, measures, rows }, style);
}

export function printResponsePage(response: ListResponse, options: PageOptions): Promise<void> {
  const {
    list,
    count_response: total,
    group_response: grouped,
    summary_response: summary,
  } = response;
  const [question, layout] = [options.question!, options.layout!];
  if (summary) {
    const plain = sheetOf(summary.rows, { ...layout, pivot: undefined });
    return printSheetPage(question, plain, layout.chart!, sheetOf(summary.rows, layout));
  }
  if (grouped) return printGroupsPage(question, grouped.groups);
  if (list)
    return printRowsPage([list.objects], options, list.response.next_page_token !== undefined);
  const rows = [new Map([['count', total!.count]])];
  return printSheetPage(question, { keys: [], measures: ['count'], rows }, BARS);
}
