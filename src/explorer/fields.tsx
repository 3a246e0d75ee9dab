// The list of fields. An open one shows its commonest values under the filter.
import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { cellText } from '../cli/output/cell-text.js';
import { percentage } from '../cli/output/figures.js';
import type { FieldSummary } from '../explain/survey.js';
import type { Scalar } from '../value/json.js';
import { scanPath, splitList } from '../value/path.js';
import { compareText } from '../value/text.js';
import { figure } from '../wording.js';
import { choicesFor, requiredBy, withChoice, type Choice } from './filter-edits.js';
import { Icon, IconButton } from './parts.js';
import { toggled, type KindProps } from './props.js';
import { categoriesIn, isList, type Sample } from './sample.js';
import { useAnswer, type Answer } from './use-answer.js';

const USUALLY_OPEN = 3;
const FIRST_VALUES = 6;
const MOST_FIELDS = 300;

interface FieldProps extends KindProps {
  readonly field: FieldSummary;
}

function Values({ collection, view, change, field, columns }: FieldProps): JSX.Element {
  const { path } = field;
  const [shown, setShown] = useState(FIRST_VALUES);
  const { filter } = view;
  const { value, error, pending } = useAnswer([filter, shown], async (signal) => {
    // One more row says whether there are more, and another may be that of the rows with no value.
    const summary = { by: `${path} as value`, limit: shown + 2 };
    const rows = await collection.rows({ filter, summary }, signal);
    return rows.filter(({ value }) => value === null || typeof value !== 'object') as {
      value: Scalar | null;
      count: number;
    }[];
  });
  const required = useMemo(() => requiredBy(filter), [filter]);
  const largest = value?.[0]?.count ?? 1;
  return (
    <div class="values" aria-busy={pending}>
      {error && <p class="note">The values could not be read.</p>}
      {value?.length === 0 && <p class="note">No row matches.</p>}
      {!value && !error && <p class="note">Counting…</p>}
      <ul>
        {value?.slice(0, shown).map(({ value, count }) => {
          const choices = choicesFor(path, value, isList(field));
          const choose = (choice: Choice): void =>
            change({ filter: withChoice(filter, choices, choice) });
          const text = value === null ? '(none)' : cellText(value) || '""';
          return (
            <li key={choices.include}>
              <button
                class="value"
                title={`Include ${text}`}
                aria-pressed={required.includes(choices.include)}
                onClick={() => choose('include')}
              >
                <span class="bar" style={{ width: `${(100 * count) / largest}%` }} />
                <span class={value === null ? 'text none' : 'text'}>{text}</span>
                <span class="count">{figure(count)}</span>
              </button>
              <IconButton
                icon="minus"
                label={`Exclude ${text}`}
                onClick={() => choose('exclude')}
              />
            </li>
          );
        })}
      </ul>
      <p class="actions">
        {value && value.length > shown && (
          <button class="link" onClick={() => setShown(4 * shown)}>
            More values
          </button>
        )}
        <button
          class="link"
          onClick={() => change({ columns: toggled(columns, path) || undefined, tab: undefined })}
        >
          {columns.includes(path) ? 'Hide column' : 'Show column'}
        </button>
        <button class="link" onClick={() => change({ tab: 'summary', by: path, order: undefined })}>
          Summarise
        </button>
      </p>
    </div>
  );
}

function typeText({ types }: FieldSummary): string {
  const own = types.filter((type) => type !== 'null' && type !== 'list');
  return (
    (own.length > 1 ? 'mixed' : (own[0] ?? '').replace(/ text$/, '')) +
    (types[0] === 'list' ? '[]' : '')
  );
}

/** `matches` is a sample of the rows that pass the filter. */
export function Fields({
  matches,
  ...props
}: KindProps & { matches: Answer<Sample> }): JSX.Element {
  const { view, change, sample, fields } = props;
  const [search, setSearch] = useState('');
  const leading = useMemo(() => categoriesIn(sample).slice(0, USUALLY_OPEN), [sample]);
  const open = view.open === undefined ? leading : splitList(view.open);
  const wanted = search.trim();
  const rank = ({ path }: FieldSummary): number => leading.indexOf(path) >>> 0;
  // A sample can miss a rare path, which can still be opened by typing it whole.
  const unlisted = [...new Set([...open, wanted])]
    .filter(
      (path) =>
        path !== '' &&
        scanPath(path, 0)?.end === path.length &&
        !fields.some((field) => field.path === path),
    )
    .map((path): FieldSummary => ({ path, types: [], set: 0, distinct: 0, top: [], exact: false }));
  const holdsWanted = ({ path }: FieldSummary): boolean =>
    path.toLowerCase().includes(wanted.toLowerCase());
  const listed = fields
    .filter(holdsWanted)
    .sort((a, b) => rank(a) - rank(b) || compareText(a.path, b.path));
  const others = unlisted.filter(
    (field) =>
      holdsWanted(field) && (open.includes(field.path) || (listed.length === 0 && !sample.whole)),
  );
  const found = [...listed, ...others];
  const { size = 0, whole = true } = matches.value ?? {};
  const sets = new Map(matches.value?.fields.map(({ path, set }) => [path, set]));
  return (
    <section class="fields" aria-label="Fields" data-pending={matches.pending}>
      <h2>
        Fields <span class="count">{figure(fields.length)}</span>
        <span
          class="aside"
          title={whole ? undefined : `In a sample of ${figure(size)} matching rows`}
        >
          {whole ? '% set' : '% set, in a sample'}
        </span>
      </h2>
      <input
        type="search"
        placeholder="Search fields"
        aria-label="Search fields"
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
      />
      <ul class="field-list">
        {found.slice(0, MOST_FIELDS).map((field) => {
          const { path } = field;
          const isOpen = open.includes(path);
          return (
            <li key={path} data-path={path}>
              <button
                class="field"
                title={`${path}: ${field.types.join(', ') || 'not in the sample'}`}
                aria-expanded={isOpen}
                onClick={() => change({ open: toggled(open, path) })}
              >
                <Icon name={isOpen ? 'down' : 'right'} />
                <span class="path">
                  <bdi>{path}</bdi>
                </span>
                <span class="type">{typeText(field)}</span>
                <span class="share">{size > 0 ? percentage(sets.get(path) ?? 0, size) : '–'}</span>
              </button>
              {isOpen && <Values {...props} field={field} />}
            </li>
          );
        })}
        {found.length === 0 && <li class="note">No field has that name.</li>}
        {found.length > MOST_FIELDS && (
          <li class="note">Search to see the other {figure(found.length - MOST_FIELDS)}.</li>
        )}
        {!sample.whole && (
          <li class="note">
            These fields are from a sample. To open a rarer one, search for its whole path.
          </li>
        )}
      </ul>
    </section>
  );
}
