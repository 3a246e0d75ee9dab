// The rows that match, a page at a time as they scroll into sight.
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { cellText } from '../cli/output/cell-text.js';
import type { JsonObject } from '../value/json.js';
import { parsePath } from '../value/path.js';
import { groupValue } from '../value/values-at.js';
import { Grid } from './grid.js';
import { NoMatch } from './hints.js';
import { Failure, Popover, Waiting } from './parts.js';
import { toggled, type KindProps } from './props.js';
import { RowDetail } from './row-detail.js';
import { isList, isNumeric } from './sample.js';
import { Tabs } from './tabs.js';
import { useAnswer } from './use-answer.js';

const FIRST_PAGE = 100;
const LATER_PAGES = 500;

function ColumnChooser({ fields, columns, change }: KindProps): JSX.Element {
  const [search, setSearch] = useState('');
  // The chosen ones lead, and keep their places while the panel is open.
  const [paths] = useState(() => [
    ...new Set([...columns, ...fields.map(({ path }) => path).sort()]),
  ]);
  return (
    <div class="chooser">
      <input
        type="search"
        placeholder="Search columns"
        aria-label="Search columns"
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      <ul>
        {paths
          .filter((path) => path.toLowerCase().includes(search.toLowerCase()))
          .map((path) => (
            <li key={path}>
              <label>
                <input
                  type="checkbox"
                  checked={columns.includes(path)}
                  disabled={columns.join() === path}
                  onChange={() => change({ columns: toggled(columns, path) })}
                />
                <span class="path">
                  <bdi>{path}</bdi>
                </span>
              </label>
            </li>
          ))}
      </ul>
      <button class="link" onClick={() => change({ columns: undefined })}>
        Back to the usual columns
      </button>
    </div>
  );
}

export function Rows(props: KindProps): JSX.Element {
  const { collection, view, change, sample, columns } = props;
  const { filter, sort } = props.question.parameters;
  const first = useAnswer([filter, sort], async (signal) => {
    const { list, count_response } = await collection.list(
      { filter, sort, total: true, page_size: FIRST_PAGE, page_cursor: 'start' },
      signal,
    );
    return {
      total: count_response!.count,
      rows: list!.objects,
      cursor: list!.response.next_page_cursor,
    };
  });
  const start = first.value;
  /** The rows so far, and the cursor of the page that is wanted. Both belong to one first page. */
  const [later, setLater] = useState<{
    start: unknown;
    rows: JsonObject[];
    cursor?: string | undefined;
    wanted?: string | undefined;
  }>({ start: null, rows: [] });
  const {
    rows = [],
    cursor,
    wanted,
  }: Partial<typeof later> = later.start === start ? later : (start ?? {});
  const next = useAnswer(first.pending ? undefined : wanted, async (signal) => {
    const { list } = await collection.list(
      { filter, sort, page_size: LATER_PAGES, page_cursor: wanted },
      signal,
    );
    setLater({ start, rows: rows.concat(list!.objects), cursor: list!.response.next_page_cursor });
  });

  const gridColumns = useMemo(
    () =>
      columns.map((name) => {
        const path = parsePath(name, 'columns');
        const field = props.fields.find((each) => each.path === name);
        const numeric = !!field && isNumeric(field) && !isList(field);
        return {
          name,
          key: name,
          numeric,
          textOf: (row: JsonObject) => cellText(groupValue(row, path)),
        };
      }),
    [columns.join()],
  );
  const open = (index: number): void => {
    const { uuid } = rows[index]!;
    change({ row: String(index), uuid: typeof uuid === 'string' ? uuid : undefined });
  };
  const selected = view.row === undefined ? undefined : Number(view.row);
  const error = first.error ?? next.error;
  return (
    <section class="answer" aria-busy={first.pending || next.pending}>
      <Tabs {...props} total={start?.total}>
        <Popover label="Columns">{() => <ColumnChooser {...props} />}</Popover>
      </Tabs>
      {error ? (
        <Failure error={error} />
      ) : !start || (start.total === 0 && first.pending) ? (
        <Waiting>Reading rows…</Waiting>
      ) : start.total === 0 ? (
        <NoMatch {...props} />
      ) : (
        <Grid
          label="Rows"
          columns={gridColumns}
          rows={rows}
          total={start.total}
          typical={sample.rows}
          identity={start}
          sort={view.sort}
          onSort={(sort) => change({ sort })}
          selected={selected}
          onOpen={open}
          onNearEnd={() => cursor && !wanted && setLater({ start, rows, cursor, wanted: cursor })}
        />
      )}
      {selected !== undefined && !first.pending && (
        <RowDetail {...props} index={selected} listed={rows[selected]} />
      )}
    </section>
  );
}
