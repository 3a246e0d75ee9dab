// A table of any length: only the rows in sight are in the document.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Icon } from './parts.js';
import { useSize } from './use-size.js';

const ROW_HEIGHT = 28;
const SPARE_ROWS = 4;
/** More rows are asked for when the last is this near. */
const NEAR_END = 40;
const LONGEST_CELL = 300;
const NARROWEST = 110;

const sum = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);

export interface GridColumn<Row> {
  readonly name: string;
  /** What `sort` calls it. */
  readonly key: string;
  readonly numeric: boolean;
  readonly textOf: (row: Row) => string;
}

interface GridProps<Row> {
  readonly label: string;
  readonly columns: readonly GridColumn<Row>[];
  readonly rows: readonly Row[];
  readonly total: number;
  /** The rows whose texts set the widths. */
  readonly typical: readonly Row[];
  /** When it changes, the grid goes back to the top. */
  readonly identity: unknown;
  /** Whether to cut long texts so that every column is in sight. */
  readonly fits?: boolean;
  readonly sort: string | undefined;
  readonly onSort: (sort: string | undefined) => void;
  readonly selected?: number | undefined;
  readonly onOpen?: (index: number) => void;
  readonly onNearEnd?: () => void;
}

function widthOf<Row>({ name, textOf }: GridColumn<Row>, rows: readonly Row[]): number {
  // A heading is bold, and may have an arrow.
  const longest = Math.max(1.05 * name.length + 2, ...rows.map((row) => textOf(row).length));
  return Math.round(Math.min(longest, 48) * 7.3 + 26);
}

/** Cuts the widest columns of text until all fit in `room`, or are as narrow as is readable. */
function fitted(widths: readonly number[], numeric: readonly boolean[], room: number): number[] {
  for (let most = Math.max(...widths); ; most -= 4) {
    const cut = widths.map((width, i) => (numeric[i] ? width : Math.min(width, most)));
    if (most <= NARROWEST || sum(cut) <= room) return cut;
  }
}

function titleIfCut({ target }: Event): void {
  if (target instanceof HTMLTableCellElement && target.tagName === 'TD')
    target.title = target.scrollWidth > target.clientWidth ? target.textContent : '';
}

export function Grid<Row>(props: GridProps<Row>): JSX.Element {
  const { columns, rows, sort, selected, onOpen, onSort } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const { width: room, height } = useSize(scroller);
  const [top, setTop] = useState(0);
  const [active, setActive] = useState(0);
  const from = Math.max(0, Math.min(top, rows.length) - SPARE_ROWS);
  const to = Math.min(rows.length, top + Math.ceil(height / ROW_HEIGHT) + SPARE_ROWS);
  const widths = useRef(new WeakMap<object, number[]>()).current;
  if (!widths.has(columns))
    widths.set(
      columns,
      columns.map((column) => widthOf(column, props.typical)),
    );

  useLayoutEffect(() => {
    // Setting it would force a layout.
    if (top > 0) scroller.current!.scrollTop = 0;
    setActive(0);
  }, [props.identity]);
  useLayoutEffect(() => {
    if (to + NEAR_END >= rows.length) props.onNearEnd?.();
  }, [to, rows]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (!onOpen || event.target !== scroller.current) return;
    if (event.key === 'Enter') return onOpen(active);
    const page = Math.floor(height / ROW_HEIGHT) - 2;
    const step = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      Home: -Infinity,
      End: Infinity,
    }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const next = Math.max(0, Math.min(rows.length - 1, active + step));
    const { scrollTop } = scroller.current!;
    scroller.current!.scrollTop = Math.min(
      next * ROW_HEIGHT,
      Math.max(scrollTop, (next + 2) * ROW_HEIGHT - height),
    );
    setActive(next);
  };

  const wanted = widths.get(columns)!;
  const numerics = columns.map(({ numeric }) => numeric);
  const sizes = props.fits ? fitted(wanted, numerics, room) : wanted;
  return (
    <div
      class={onOpen ? 'grid opens' : 'grid'}
      style={{ '--width': `${sum(wanted)}px` }}
      ref={scroller}
      tabIndex={0}
      role="group"
      aria-label={props.label}
      onScroll={({ currentTarget }) => setTop(Math.floor(currentTarget.scrollTop / ROW_HEIGHT))}
      onKeyDown={onKeyDown}
      onPointerOver={titleIfCut}
    >
      <table aria-rowcount={props.total + 1} style={{ width: `${sum(sizes)}px` }}>
        <thead>
          <tr>
            {columns.map(({ name, key, numeric }, i) => {
              const direction =
                sort === `${key} asc` ? 'asc' : sort === `${key} desc` ? 'desc' : undefined;
              const next =
                direction === 'desc' ? undefined : `${key} ${direction ? 'desc' : 'asc'}`;
              return (
                <th
                  key={key}
                  class={numeric ? 'numeric' : undefined}
                  style={{ width: `${sizes[i]}px` }}
                  aria-sort={direction && (direction === 'asc' ? 'ascending' : 'descending')}
                >
                  <button title={`Sort by ${name}`} onClick={() => onSort(next)}>
                    <span class="path">
                      <bdi>{name}</bdi>
                    </span>
                    {direction && <Icon name={direction} />}
                  </button>
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden="true" style={{ height: `${from * ROW_HEIGHT}px` }} />
          {rows.slice(from, to).map((row, i) => {
            const index = from + i;
            const open = (): void => {
              setActive(index);
              if (getSelection()!.isCollapsed) onOpen?.(index);
            };
            return (
              <tr
                key={index}
                aria-rowindex={index + 2}
                data-active={index === active}
                data-selected={index === selected}
                onClick={open}
              >
                {columns.map(({ key, numeric, textOf }) => (
                  <td key={key} class={numeric ? 'numeric' : undefined}>
                    {textOf(row).slice(0, LONGEST_CELL)}
                  </td>
                ))}
              </tr>
            );
          })}
          <tr aria-hidden="true" style={{ height: `${(rows.length - to) * ROW_HEIGHT}px` }} />
        </tbody>
      </table>
    </div>
  );
}
