// The whole view, kept in the fragment of the address, which is never sent to the server.
import { useEffect, useState } from 'preact/hooks';

// prettier-ignore
const NAMES = [
  'namespace', 'kind', 'filter', 'time', 'open', 'tab',
  'columns', 'sort', 'row', 'uuid', 'by', 'measures', 'top', 'order',
] as const;

/** An absent member has its default. `open` and `columns` are paths with commas between. */
export type View = { readonly [Name in (typeof NAMES)[number]]?: string | undefined };

/** Changes some members, as a new entry in the history. */
export type ChangeView = (changes: View) => void;

function readView(): View {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(NAMES.map((name) => [name, given.get(name) ?? undefined]));
}

export function addressOf(view: View): string {
  const pairs = NAMES.flatMap((name) => (view[name] === undefined ? [] : [[name, view[name]]]));
  return `#${new URLSearchParams(pairs)}`;
}

export function useView(): [View, ChangeView] {
  const [view, setView] = useState(readView);
  useEffect(() => {
    const read = (): void => setView(readView());
    addEventListener('popstate', read);
    return () => removeEventListener('popstate', read);
  }, []);
  const change: ChangeView = (changes) => {
    // The open row is known by its place in the list, which these change.
    const moves = ['namespace', 'filter', 'sort', 'tab'].some((name) => name in changes);
    const now = readView();
    const next = { ...now, ...(moves && { row: undefined, uuid: undefined }), ...changes };
    if (addressOf(next) !== addressOf(now)) history.pushState(null, '', addressOf(next));
    setView(next);
  };
  return [view, change];
}
