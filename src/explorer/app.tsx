// The frame of the page: the source, the namespace and the kinds.
import type { JSX } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { EVERY_NAMESPACE, type Source } from '../server/http/explorer-source.js';
import { isNamespace } from '../value/namespace.js';
import { figure } from '../wording.js';
import { Collection, hasToken, setToken } from './api.js';
import { KindView } from './kind-view.js';
import { Failure, Waiting } from './parts.js';
import { useAnswer } from './use-answer.js';
import { addressOf, useView } from './view.js';

/** The kinds that have rows in a namespace, largest first. */
async function countKinds(
  source: Source,
  namespace: string,
  signal: AbortSignal,
): Promise<{ kind: string; count: number }[]> {
  const counts = source.kinds.map(async ({ kind }) => {
    const { count_response } = await new Collection(source, namespace, kind).listIfAllowed(
      { count: true },
      signal,
    );
    return { kind, count: count_response?.count ?? 0 };
  });
  return (await Promise.all(counts))
    .filter(({ count }) => count > 0)
    .sort((a, b) => b.count - a.count);
}

function focusFilter(event: KeyboardEvent): void {
  if (event.key !== '/' || (event.target as Element).closest('input, select, [contenteditable]'))
    return;
  event.preventDefault();
  document.querySelector<HTMLElement>('#filter [contenteditable]')?.focus();
}

export function App({ source }: { source: Source }): JSX.Element {
  const [view, changeView] = useView();
  const namespace = view.namespace ?? source.namespace ?? source.namespaces[0];
  const kinds = useAnswer(namespace, (signal) => countKinds(source, namespace!, signal));
  const kind = view.kind ?? source.kind ?? (kinds.pending ? undefined : kinds.value?.[0]?.kind);
  const collection = useMemo(
    () => (isNamespace(namespace) && kind ? new Collection(source, namespace, kind) : undefined),
    [source, namespace, kind],
  );
  useEffect(() => {
    document.title = [kind, source.title, 'Trommel'].filter(Boolean).join(' · ');
    addEventListener('keydown', focusFilter);
    return () => removeEventListener('keydown', focusFilter);
  }, [kind]);
  // The defaults depend on the data and the caller, so a link must spell them out.
  const hasNamespaces = source.origin.type !== 'files';
  const place = hasNamespaces ? { namespace } : {};
  const change: typeof changeView = (changes) => changeView({ ...place, kind, ...changes });
  return (
    <div class="app">
      <header class="top">
        <h1>Trommel</h1>
        <span class="source" title={source.title}>
          {source.title || location.host}
        </span>
        {hasNamespaces && namespace && (
          <label>
            Namespace
            <select
              value={namespace}
              onChange={(event) =>
                change({ namespace: event.currentTarget.value, row: undefined, uuid: undefined })
              }
            >
              {[...new Set([...source.namespaces, namespace])].map((name) => (
                <option key={name} value={name}>
                  {name === EVERY_NAMESPACE ? 'All' : name}
                </option>
              ))}
            </select>
          </label>
        )}
        {hasToken() && (
          <button class="link" onClick={() => setToken(undefined)}>
            Sign out
          </button>
        )}
      </header>
      <nav class="kinds" aria-label="Kinds" aria-busy={kinds.pending}>
        <h2>Kinds</h2>
        {kinds.value?.map((each) => (
          <a
            key={each.kind}
            href={addressOf({ ...place, kind: each.kind })}
            aria-current={each.kind === kind ? 'page' : undefined}
          >
            <span class="text">{each.kind}</span>
            <span class="count">{figure(each.count)}</span>
          </a>
        ))}
      </nav>
      {kinds.error ? (
        <main>
          <Failure error={kinds.error} />
        </main>
      ) : collection ? (
        <KindView
          key={`${namespace} ${kind}`}
          collection={collection}
          view={view}
          change={change}
        />
      ) : (
        <main>
          {kinds.pending ? (
            <Waiting>Counting rows…</Waiting>
          ) : (
            <div class="state">
              <h2>There are no rows</h2>
              <p class="note">
                {hasNamespaces
                  ? 'Nothing that you may read is stored here.'
                  : 'The files hold none.'}
              </p>
            </div>
          )}
        </main>
      )}
    </div>
  );
}
