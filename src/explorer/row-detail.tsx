// One row, whole, with links to the rows that its kind's join keys connect it to.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { cellText } from '../cli/output/cell-text.js';
import { flattener } from '../cli/output/flatten.js';
import { isObject, member, type Json, type JsonObject, type Scalar } from '../value/json.js';
import { parsePath } from '../value/path.js';
import { joinKeys } from '../value/values-at.js';
import { figure } from '../wording.js';
import type { Collection } from './api.js';
import { choicesFor, spelled, withChoice } from './filter-edits.js';
import { Failure, IconButton, Waiting } from './parts.js';
import type { KindProps } from './props.js';
import { useAnswer } from './use-answer.js';
import { addressOf } from './view.js';

interface Link {
  readonly isParent: boolean;
  readonly kind: string;
  readonly key: string;
  readonly filter: string;
  readonly count: number;
  readonly name: Json | undefined;
}

async function linksOf(
  collection: Collection,
  row: JsonObject,
  signal: AbortSignal,
): Promise<Link[]> {
  const { kinds } = collection.source;
  const own = kinds.find(({ kind }) => kind === collection.kind)?.joinKeys ?? [];
  const { uuid } = row;
  const possible = kinds.flatMap(({ kind, joinKeys: keys }) => [
    ...own.flatMap((key) =>
      joinKeys(row, parsePath(key))
        .slice(0, 10)
        .map((value) => ({ isParent: true, kind, key, filter: `uuid == ${spelled(value)}` })),
    ),
    ...(typeof uuid === 'string' ? keys : []).map((key) => ({
      isParent: false,
      kind,
      key,
      filter: `${key} == ${spelled(uuid as string)}`,
    })),
  ]);
  const links = await Promise.all(
    possible.map(async (link) => {
      const asked = { filter: link.filter, total: true, page_size: 1, mask: 'meta.name' };
      const { list, count_response } = await collection.of(link.kind).listIfAllowed(asked, signal);
      return {
        ...link,
        count: count_response?.count ?? 0,
        name: member(list?.objects[0]?.meta, 'name'),
      };
    }),
  );
  return links
    .filter(({ count }) => count > 0)
    .sort((a, b) => Number(b.isParent) - Number(a.isParent));
}

function Links({ collection, view, row }: KindProps & { row: JsonObject }): JSX.Element {
  const {
    value = [],
    error,
    pending,
  } = useAnswer([view.row, view.uuid], (signal) => linksOf(collection, row, signal));
  return (
    <ul class="links" aria-label="Parents and children" aria-busy={pending}>
      {error && <li class="note">The links could not be read: {error.message}</li>}
      {!pending &&
        value.map(({ isParent, kind, key, filter, count, name }) => (
          <li key={`${kind} ${key} ${filter}`}>
            <span class="note">{isParent ? 'Parent' : 'Children'}</span>
            <a
              class="text"
              href={addressOf({
                namespace: view.namespace,
                kind,
                filter,
                row: isParent ? '0' : undefined,
              })}
            >
              {isParent ? `${kind} ${cellText(name)}`.trim() : `${figure(count)} ${kind}`}
            </a>
            <code class="note">{key}</code>
          </li>
        ))}
    </ul>
  );
}

function Cells({ view, change, row }: KindProps & { row: JsonObject }): JSX.Element {
  const isScalar = (value: Json): value is Scalar => typeof value !== 'object';
  const line = (path: string, value: Json, inList: boolean): JSX.Element => {
    if (!isScalar(value))
      return (
        <dd>
          <span class="text">{JSON.stringify(value, null, 2)}</span>
        </dd>
      );
    const choices = choicesFor(path, value, inList);
    const text = cellText(value) || '""';
    return (
      <dd>
        <span class="text">{text}</span>
        <IconButton
          icon="plus"
          label={`Include ${text}`}
          onClick={() => change({ filter: withChoice(view.filter, choices, 'include') })}
        />
        <IconButton
          icon="minus"
          label={`Exclude ${text}`}
          onClick={() => change({ filter: withChoice(view.filter, choices, 'exclude') })}
        />
      </dd>
    );
  };
  return (
    <dl>
      {[...flattener()(row)].map(([path, value]) => (
        <div key={path}>
          <dt>{path}</dt>
          {Array.isArray(value) && value.length > 0 && value.every(isScalar)
            ? value.map((item) => line(path, item, true))
            : line(path, value, false)}
        </div>
      ))}
    </dl>
  );
}

/** `listed` is the row at `index` of the table, if the table has come so far. */
export function RowDetail({
  index,
  listed,
  ...props
}: KindProps & { index: number; listed: JsonObject | undefined }): JSX.Element {
  const { collection, view, change } = props;
  const { filter, sort } = props.question.parameters;
  const { uuid } = view;
  // In a store that is written to, another row may have taken the place.
  const known = uuid === undefined || listed?.uuid === uuid ? listed : undefined;
  const fetched = useAnswer(known ? undefined : [index, uuid, filter, sort], (signal) => {
    const asked =
      uuid === undefined
        ? { filter, sort, page_token: index }
        : { filter: `uuid == ${spelled(uuid)}` };
    return collection.rows({ ...asked, page_size: 1 }, signal);
  });
  const row = known ?? (fetched.pending ? undefined : fetched.value?.[0]);
  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const before = document.activeElement as HTMLElement | null;
    panel.current!.focus();
    return () => before?.focus();
  }, []);
  const close = (): void => change({ row: undefined, uuid: undefined });
  const name = row && isObject(row.meta) ? cellText(row.meta.name) : '';
  return (
    <aside
      class="detail"
      aria-label="Row"
      tabIndex={-1}
      ref={panel}
      onKeyDown={({ key }) => key === 'Escape' && close()}
    >
      <header>
        <h2>
          {collection.kind} <span class="note">{name || figure(index + 1)}</span>
        </h2>
        <IconButton icon="close" label="Close" onClick={close} />
      </header>
      {row ? (
        <div class="body">
          <Links {...props} row={row} />
          <Cells {...props} row={row} />
          <details>
            <summary>JSON</summary>
            <pre>{JSON.stringify(row, null, 2)}</pre>
          </details>
        </div>
      ) : fetched.error ? (
        <Failure error={fetched.error} />
      ) : fetched.pending ? (
        <Waiting>Reading the row…</Waiting>
      ) : (
        <p class="state">The row is no longer there.</p>
      )}
    </aside>
  );
}
