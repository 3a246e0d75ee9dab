// The summary builder, and its chart beside its table.
import type { JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { cellText } from '../cli/output/cell-text.js';
import type { Cells } from '../cli/output/flatten.js';
import type { Layout } from '../cli/output/layout.js';
import { forReading, sheetOf } from '../cli/output/summary.js';
import { CALLABLE } from '../plan/plan-summary.js';
import type { JsonObject } from '../value/json.js';
import { printPath } from '../value/path.js';
import { chartOf } from './chart.js';
import { Editor } from './editor.js';
import { Grid } from './grid.js';
import { NoMatch } from './hints.js';
import { Drawing, Failure, Waiting } from './parts.js';
import type { KindProps } from './props.js';
import { isNumeric, timesIn } from './sample.js';
import { Tabs } from './tabs.js';
import { useAnswer } from './use-answer.js';
import { useSize } from './use-size.js';

interface AdderProps {
  readonly label: string;
  readonly groups: Readonly<Record<string, readonly string[]>>;
  readonly onAdd: (text: string) => void;
}

function Adder({ label, groups, onAdd }: AdderProps): JSX.Element {
  const add = ({ currentTarget: select }: { currentTarget: HTMLSelectElement }): void => {
    onAdd(select.value);
    select.value = '';
  };
  return (
    <select class="adder" aria-label={label} onChange={add}>
      <option value="" hidden>
        Add…
      </option>
      {Object.entries(groups).map(
        ([name, texts]) =>
          texts.length > 0 && (
            <optgroup key={name} label={name}>
              {texts.map((text) => (
                <option key={text} value={text}>
                  {text}
                </option>
              ))}
            </optgroup>
          ),
      )}
    </select>
  );
}

function Builder({ collection, change, question, sample, fields }: KindProps): JSX.Element {
  const summary = question.parameters.summary!;
  const [by, measures] = [summary.by ?? '', summary.measures ?? ''];
  const choices = useMemo(() => {
    const paths = fields.map(({ path }) => path).sort();
    const numbers = fields.filter(isNumeric).map(({ path }) => path);
    const calls = (names: string[], of: string[]): string[] =>
      of.flatMap((path) => names.map((name) => `${name}(${path})`));
    const buckets = timesIn(sample).flatMap((time) =>
      ['hour', 'day', 'week', 'month'].map((unit) => `bucket(${time}, ${unit}) as ${unit}`),
    );
    return {
      by: { 'Over time': buckets, Fields: paths },
      measures: {
        Rows: ['count()'],
        Numbers: calls(['sum', 'avg', 'median', 'min', 'max'], numbers),
        'Distinct values': calls(['distinct'], paths),
      },
    };
  }, [fields, sample]);
  const listOf = (...texts: string[]): string => texts.filter(Boolean).join(', ');
  // A sort names columns, which these may take away.
  const setBy = (text: string): void => change({ by: text, order: undefined });
  const setMeasures = (text: string): void =>
    change({ measures: text || undefined, order: undefined });
  const editing = { syntax: 'columns', collection, fields } as const;
  return (
    <div class="builder">
      <span class="label">By</span>
      <Editor
        {...editing}
        id="by"
        label="By"
        example="Nothing: a single figure"
        value={by}
        onSubmit={setBy}
      />
      {/* Time comes first, so that it makes a trend of what is there. */}
      <Adder
        label="Add to by"
        groups={choices.by}
        onAdd={(text) =>
          setBy(choices.by['Over time'].includes(text) ? listOf(text, by) : listOf(by, text))
        }
      />
      <label class="label" for="top">
        Top
      </label>
      <input
        id="top"
        type="number"
        min="1"
        step="1"
        placeholder="all"
        value={summary.limit ?? ''}
        onChange={({ currentTarget: input }) =>
          input.reportValidity() && change({ top: input.value })
        }
      />
      <span class="label">Measures</span>
      <Editor
        {...editing}
        id="measures"
        label="Measures"
        example="count()"
        measures={CALLABLE}
        value={measures}
        onSubmit={setMeasures}
      />
      <Adder
        label="Add to measures"
        groups={choices.measures}
        onAdd={(text) => setMeasures(listOf(measures, text))}
      />
    </div>
  );
}

function Result({
  view,
  change,
  rows,
  layout,
}: KindProps & { rows: JsonObject[]; layout: Layout }): JSX.Element {
  const area = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(area);
  const sheet = useMemo(() => sheetOf(rows, layout), [rows]);
  const table = useMemo(() => {
    const { rows, figures } = forReading(sheet);
    const columns = [...sheet.keys, ...sheet.measures].map((name) => ({
      name,
      key: printPath([name]),
      numeric: figures.includes(name),
      textOf: (row: Cells) => cellText(row.get(name)),
    }));
    return { rows, columns };
  }, [sheet]);
  const chart = useMemo(
    () =>
      width > 0
        ? chartOf(sheet, layout.chart!, {
            document,
            width,
            height: Math.max(200, Math.min(420, height - 8)),
          })
        : undefined,
    [sheet, width, height],
  );
  return (
    <div class="result">
      <div class="chart" ref={area}>
        <Drawing of={chart} />
        {!chart && width > 0 && (
          <p class="state note">A chart needs numbers in the first measure.</p>
        )}
      </div>
      <Grid
        {...table}
        label="Summary"
        fits
        total={rows.length}
        typical={table.rows.slice(0, 200)}
        identity={rows}
        sort={view.order}
        onSort={(order) => change({ order })}
      />
    </div>
  );
}

export function Summary(props: KindProps): JSX.Element {
  const { collection } = props;
  const { parameters, layout } = props.question;
  const { value, error, pending } = useAnswer(parameters, async (signal) => {
    const { summary_response, count_response } = await collection.list(
      { ...parameters, total: true },
      signal,
    );
    return { rows: summary_response!.rows, total: count_response!.count, layout: layout! };
  });
  return (
    <section class="answer" aria-busy={pending}>
      <Tabs {...props} total={value?.total} />
      <Builder {...props} />
      {error ? (
        <Failure error={error} />
      ) : !value || (value.total === 0 && pending) ? (
        <Waiting>Summarising…</Waiting>
      ) : value.total === 0 ? (
        <NoMatch {...props} />
      ) : (
        <Result {...props} {...value} />
      )}
    </section>
  );
}
