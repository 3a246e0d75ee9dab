// The charts, as SVG that needs no style sheet: for the page, for a download and for `-o html`.
import {
  axisX,
  axisY,
  barX,
  dot,
  gridX,
  gridY,
  line,
  plot,
  rectY,
  ruleY,
  text,
  type PlotOptions,
} from '@observablehq/plot';
import { cellText } from '../cli/output/cell-text.js';
import type { Cells } from '../cli/output/flatten.js';
import type { ChartStyle } from '../cli/output/layout.js';
import { forReading, keyReader, type Sheet } from '../cli/output/summary.js';
import { bucketsNamed } from '../filter/expression/time-functions.js';
import { canonicalJson, type Json } from '../value/json.js';
import { numberOf } from '../value/number.js';
import { compareRanked, ranked } from '../value/order.js';
import { timeMs } from '../value/time.js';
import { counted, figure } from '../wording.js';

const SVG = 'http://www.w3.org/2000/svg';
/** They show on white and on near-black. The last is for the series that are pooled. */
// prettier-ignore
const COLOURS = [
  '#4c7fe0', '#e8933a', '#3aa98f', '#d9586b', '#9a6fd6', '#c9b13a', '#5bb8dd', '#d77fbb', '#8f7358', '#98a0ab',
];
/** For values that a kind ranks, such as levels: by their place, after the unspecified one. */
const RANK_COLOURS = ['#98a0ab', '#d4455a', '#ee8d3a', '#e3c25a', '#6f9be6'];
const MOST_BARS = 50;
const LINE = 20;
const LEGEND_LINE = 17;
/** A trend's plot is at least this high, whatever room its legend takes. */
const LEAST_PLOT = 160;
/** About the width of a character. */
const EM = 6.8;

export interface Canvas {
  readonly document: Document;
  readonly width: number;
  /** Of a trend. Bars take the height that they need. */
  readonly height: number;
}

interface Point {
  readonly row: Cells;
  readonly size: number;
  readonly series: string;
  readonly title: string;
}

const short = (label: string, most: number): string =>
  [...label].length > most ? `${[...label].slice(0, most - 1).join('')}…` : label;
/** A generous guess at a label's width, since there may be no browser to measure it. */
const widthOf = (label: string): number =>
  [...label].reduce(
    (sum, char) =>
      sum +
      (/[ijlftrI.,:;'"|()/ -]/.test(char)
        ? 4
        : /[mwMW@]|[^\0-\u2e7f]/u.test(char)
          ? 10.5
          : /[A-Z]/.test(char)
            ? 7.4
            : EM),
    0,
  );
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 })
  .format;
const exact = new Intl.NumberFormat('en', {
  maximumFractionDigits: 2,
  maximumSignificantDigits: 3,
  roundingPriority: 'morePrecision',
} as Intl.NumberFormatOptions).format;

function add(
  parent: Element,
  name: string,
  attributes: Record<string, string | number>,
  content?: string,
): Element {
  const element = parent.ownerDocument.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  if (content !== undefined) element.textContent = content;
  return parent.appendChild(element);
}

function draw(options: PlotOptions): Element {
  const svg = plot(options);
  // A strict policy allows no style sheet here.
  svg.querySelector('style')!.remove();
  svg.setAttribute('font-size', '11');
  svg.setAttribute('xmlns', SVG);
  svg.setAttribute('role', 'img');
  return svg;
}

/** Gives a function that labels the rows by their values in some columns. */
function labeller(rows: readonly Cells[], names: readonly string[]): (row: Cells) => string {
  const readers = names.map((name) => keyReader(rows.map((row) => row.get(name)!)));
  return (row) => names.map((name, i) => cellText(readers[i]!(row.get(name)!))).join(', ');
}

/** The series with colours of their own, which are the largest, in the order of their values. */
function seriesOf(
  points: readonly Point[],
  key: string | undefined,
  { collation }: ChartStyle,
): string[] {
  const totals = new Map<string, { size: number; value: Json }>();
  for (const { series, size, row } of points)
    totals.set(series, {
      size: (totals.get(series)?.size ?? 0) + Math.abs(size),
      value: key === undefined ? null : row.get(key)!,
    });
  return [...totals]
    .sort(([, a], [, b]) => b.size - a.size)
    .slice(0, totals.size > COLOURS.length ? COLOURS.length - 1 : undefined)
    .sort(([, a], [, b]) => compareRanked(ranked(a.value, collation), ranked(b.value, collation)))
    .map(([series]) => series);
}

function coloursOf(series: readonly string[], { collation }: ChartStyle): readonly string[] {
  const byRank = series.map(
    (name) => RANK_COLOURS[Array.isArray(collation) ? collation.indexOf(name) : -1],
  );
  return byRank.every((colour) => colour !== undefined) ? byRank : COLOURS;
}

/** The heading and the legend: the height that they take, and a function that draws them. */
function headOf(
  title: string,
  note: string,
  legend: readonly string[],
  colours: readonly string[],
  width: number,
): { top: number; drawOn: (svg: Element) => Element } {
  const labels = legend.map((name) => short(name, 32));
  const room = 24 + Math.max(0, ...labels.map(widthOf));
  const across = Math.max(1, Math.floor(width / room));
  const items = labels.map((label, i) => ({
    label,
    x: 12 + room * (i % across),
    y: 2 * LINE + LEGEND_LINE * Math.floor(i / across),
  }));
  // The note keeps its place when the title is cut.
  const heading = short(title, Math.floor(width / EM) - 4 - note.length);
  const drawOn = (svg: Element): Element => {
    svg.setAttribute('aria-label', title + note);
    const head = add(svg, 'g', { 'text-anchor': 'start' });
    const line = add(
      head,
      'text',
      { x: 12, y: LINE, 'font-size': 12, 'font-weight': 600 },
      heading,
    );
    if (note) add(line, 'tspan', { 'font-weight': 400, 'fill-opacity': 0.7 }, note);
    for (const [i, item] of items.entries()) {
      add(head, 'rect', {
        x: item.x,
        y: item.y - 9,
        width: 10,
        height: 10,
        rx: 2,
        fill: colours[i]!,
      });
      add(head, 'text', { x: item.x + 14, y: item.y }, item.label);
    }
    return svg;
  };
  return { top: (items.at(-1)?.y ?? LINE) + 16, drawOn };
}

function figuresOf(sheet: Sheet, { document, width }: Canvas): Element {
  const row = forReading(sheet).rows[0]!;
  const svg = draw({ document, width, height: 84 * sheet.measures.length + 16 });
  svg.setAttribute('aria-label', sheet.measures.join(', '));
  for (const [i, name] of sheet.measures.entries()) {
    const value = sheet.rows[0]!.get(name);
    const shown = typeof value === 'number' ? exact(value) : cellText(row.get(name)) || '–';
    const group = add(svg, 'g', {
      'text-anchor': 'start',
      transform: `translate(12,${84 * i + LINE})`,
    });
    add(
      group,
      'text',
      { y: 4, 'font-size': 12, 'fill-opacity': 0.7 },
      short(name, Math.floor(width / EM)),
    );
    const size = Math.max(14, Math.min(40, Math.floor((1.5 * width) / shown.length)));
    add(group, 'text', { y: 46, 'font-size': size, 'font-weight': 600 }, short(shown, 80));
  }
  return svg;
}

function barsOf(
  points: readonly Point[],
  labels: ReadonlyMap<string, string>,
  idOf: (row: Cells) => string,
  withTotals: boolean,
  shared: PlotOptions,
): PlotOptions {
  const room = Math.floor((0.42 * shared.width!) / EM);
  const labelOf = (id: string): string => short(labels.get(id)!, room);
  const ends = new Map<string, { right: number; total: number }>();
  for (const { row, size } of points) {
    const { right = 0, total = 0 } = ends.get(idOf(row)) ?? {};
    ends.set(idOf(row), { right: right + Math.max(0, size), total: total + size });
  }
  const totals = [...(withTotals ? ends : [])].map(([id, end]) => ({ id, ...end }));
  const longest = (texts: string[]): number => Math.max(0, ...texts.map(widthOf));
  return {
    ...shared,
    height: shared.marginTop! + 24 * labels.size + 28,
    marginLeft: 22 + longest([...labels.keys()].map(labelOf)),
    marginRight: 20 + longest(totals.map(({ total }) => exact(total))),
    marginBottom: 28,
    y: { domain: [...labels.keys()], padding: 0.25 },
    marks: [
      gridX({ ticks: 4 }),
      axisX({ ticks: 4, tickSize: 0, tickFormat: compact, label: null, fillOpacity: 0.7 }),
      axisY({ tickSize: 0, tickPadding: 8, tickFormat: labelOf, label: null }),
      barX(points, {
        x: 'size',
        y: ({ row }: Point) => idOf(row),
        fill: 'series',
        order: shared.color!.domain as string[],
        title: 'title',
      }),
      text(totals, {
        x: 'right',
        y: 'id',
        text: ({ total }: { total: number }) => exact(total),
        dx: 6,
        textAnchor: 'start',
      }),
    ],
  };
}

function trendOf(
  points: readonly Point[],
  key: string,
  { unit, units = 1 }: ChartStyle,
  asLines: boolean,
  shared: PlotOptions,
): PlotOptions {
  const buckets = unit === undefined ? undefined : bucketsNamed(unit);
  const startOf = ({ row }: Point): number =>
    buckets ? timeMs(row.get(key) as string) : (row.get(key) as number);
  const starts = [...new Set(points.map(startOf))].sort((a, b) => a - b);
  const step = starts.reduce(
    (least, start, i) => (i > 0 ? Math.min(least, start - starts[i - 1]!) : least),
    starts.length > 1 ? Infinity : 1,
  );
  const endOf = (point: Point): number => {
    if (!buckets || buckets.length) return startOf(point) + units * (buckets?.length ?? step);
    // In another zone, a month starts up to a day from where it does in UTC.
    const index = buckets.indexOf(startOf(point) + 864e5);
    return startOf(point) + buckets.startOf(index + units) - buckets.startOf(index);
  };
  const channels = { x: startOf, y: 'size', stroke: 'series' };
  const inset = starts.length * 4 < shared.width! ? 0.5 : 0;
  const bars = {
    x1: startOf,
    x2: endOf,
    y: 'size',
    fill: 'series',
    title: 'title',
    insetLeft: inset,
    insetRight: inset,
  };
  return {
    ...shared,
    height: Math.max(shared.height!, shared.marginTop! + LEAST_PLOT),
    marginLeft: 48,
    marginRight: 24,
    marginBottom: 36,
    x: { type: buckets ? 'utc' : 'linear' },
    y: { nice: true, zero: true },
    marks: [
      gridY({ ticks: 5 }),
      axisY({ ticks: 5, tickSize: 0, tickFormat: compact, label: null, fillOpacity: 0.7 }),
      axisX({
        ticks: Math.min(starts.length + 1, shared.width! / 90),
        tickSize: 4,
        label: null,
        fillOpacity: 0.7,
        strokeOpacity: 0.4,
        ...(!buckets && { tickFormat: String }),
      }),
      asLines
        ? [
            line(points, { ...channels, sort: startOf }),
            dot(points, { ...channels, fill: 'series', r: 1.5, title: 'title' }),
          ]
        : rectY(points, { ...bars, order: shared.color!.domain as string[] }),
      ruleY([0], { strokeOpacity: 0.4 }),
    ],
  };
}

/** Says so if a chart, or the limit of its summary, leaves rows out. */
function noteOn(drawn: number, rows: number, isCut: boolean): string {
  const all = (isCut ? 'first ' : '') + counted(rows, 'row');
  return drawn < rows ? ` (${figure(drawn)} of ${all})` : isCut ? ` (${all})` : '';
}

/**
 * A summary's first measure: as figures if there is no key, as a trend if the first key has an order,
 * and else as bars. Later keys make series. It gives nothing if the measure has no numbers.
 */
export function chartOf(sheet: Sheet, style: ChartStyle, canvas: Canvas): Element | undefined {
  const {
    keys,
    measures: [measure = ''],
  } = sheet;
  const [key] = keys;
  if (key === undefined) return figuresOf(sheet, canvas);
  const { ordered, additive } = style;
  // Averages and the like do not add up, so they are never stacked or pooled.
  const own = ordered || additive ? [key] : keys;
  const others = keys.slice(own.length);
  const idOf = (row: Cells): string => canonicalJson(own.map((name) => row.get(name)!));
  const sized = sheet.rows.filter((row) => !Number.isNaN(numberOf(row.get(measure))));
  const [labelOf, seriesName] = [labeller(sized, own), labeller(sized, others)];
  const sizeOf = (row: Cells): number => numberOf(row.get(measure));
  const pointOf = (row: Cells, series: string, size: number): Point => {
    const title = `${[labelOf(row), series].filter(Boolean).join(', ')}: ${exact(size)}`;
    return { row, size, series, title };
  };
  /** A row of each bar or bucket, with the sum of its rows. */
  const stacksOf = (rows: readonly Cells[]): { row: Cells; size: number }[] => {
    const stacks = new Map<string, { row: Cells; size: number }>();
    for (const row of rows) {
      const id = idOf(row);
      stacks.set(id, { row, size: (stacks.get(id)?.size ?? 0) + sizeOf(row) });
    }
    return [...stacks.values()];
  };
  const bars = ordered ? [] : stacksOf(sized);
  if (others.length > 0 && !style.sorted) bars.sort((a, b) => b.size - a.size);
  const labels = new Map(bars.slice(0, MOST_BARS).map(({ row }) => [idOf(row), labelOf(row)]));
  const all = sized
    .filter((row) => (ordered ? row.get(key) !== null : labels.has(idOf(row))))
    .map((row) => pointOf(row, seriesName(row), sizeOf(row)));
  if (all.length === 0) return undefined;
  const named = seriesOf(all, others[0], style);
  const kept = all.filter(({ series }) => named.includes(series));
  const pooled = additive ? all.filter(({ series }) => !named.includes(series)) : [];
  const pools = stacksOf(pooled.map(({ row }) => row));
  const points = [...kept, ...pools.map(({ row, size }) => pointOf(row, '(others)', size))];
  const domain = [...new Set([...named, ...points.map(({ series }) => series)])];
  const isCut = sheet.rows.length === style.limit;
  const note = noteOn(kept.length + pooled.length, sized.length, isCut);
  const colours = coloursOf(domain, style);
  const { top, drawOn } = headOf(
    `${measure} by ${keys.join(', ')}`,
    note,
    others.length > 0 ? domain : [],
    colours,
    canvas.width,
  );
  const shared = {
    ...canvas,
    marginTop: top,
    color: { type: 'categorical', domain, range: colours },
  } as const;
  const asLines = !additive && others.length > 0;
  return drawOn(
    draw(
      ordered
        ? trendOf(points, key, style, asLines, shared)
        : barsOf(points, labels, idOf, !isCut || others.length === 0, shared),
    ),
  );
}

export const HISTOGRAM_MARGINS = { left: 48, right: 24 };

/** `edges` has where each bucket starts, and where the last ends. */
export function histogramOf(
  edges: readonly number[],
  counts: readonly number[],
  width: number,
  height: number,
): Element {
  const most = Math.max(1, ...counts);
  const inset = counts.length * 4 < width ? 0.5 : 0;
  const svg = draw({
    width,
    height,
    marginLeft: HISTOGRAM_MARGINS.left,
    marginRight: HISTOGRAM_MARGINS.right,
    marginTop: 8,
    marginBottom: 32,
    x: { type: 'utc', domain: [edges[0], edges.at(-1)] },
    y: { domain: [0, most] },
    marks: [
      axisY([0, most], {
        tickSize: 0,
        tickPadding: 6,
        tickFormat: compact,
        label: null,
        fillOpacity: 0.7,
      }),
      axisX({ ticks: width / 110, tickSize: 3, label: null, fillOpacity: 0.7, strokeOpacity: 0.4 }),
      ruleY([0, most], { strokeOpacity: (y: number) => (y === 0 ? 0.35 : 0.08) }),
      rectY(counts, {
        x1: edges,
        x2: edges.slice(1),
        y1: 0,
        y2: counts,
        fill: COLOURS[0],
        insetLeft: inset,
        insetRight: inset,
      }),
    ],
    opacity: { type: 'identity' },
  });
  svg.setAttribute('aria-label', 'Rows over time');
  return svg;
}
