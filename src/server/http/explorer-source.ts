// What the explorer's page is told of the data, at `/explorer/source`, before it asks any query.
import type { Caller, Engine } from '../../engine/api.js';
import { joinKeysOf } from '../../kinds/join-keys.js';
import { ancestorsOf, inRange } from '../../value/namespace.js';
import { compareText } from '../../value/text.js';

/** In the routes of `trommel explore`, the namespace that stands for all. */
export const EVERY_NAMESPACE = '-';

export interface SourceKind {
  readonly kind: string;
  readonly joinKeys: readonly string[];
  /** Over files: those to give `trommel list`, and whether it needs the kind's name. */
  readonly files?: { readonly paths: readonly string[]; readonly named: boolean };
}

/** How to reach the same data from a command (`flags`) or a program. */
export type Origin =
  | { readonly type: 'server' }
  | { readonly type: 'files'; readonly flags: readonly string[]; readonly options: object }
  | {
      readonly type: 'store';
      readonly flags: readonly string[];
      readonly options: object;
      readonly adapter: string;
      readonly location: string;
    };

export interface Source {
  readonly title: string;
  readonly origin: Origin;
  /** The kinds that have rows. */
  readonly kinds: readonly SourceKind[];
  /** The choice of namespaces. The page starts in the first, unless `namespace` is given. */
  readonly namespaces: readonly string[];
  readonly namespace?: string | undefined;
  /** The kind to start with. */
  readonly kind?: string | undefined;
  /** What `now()` means, if the clock is set. */
  readonly now?: string | undefined;
}

/** In place of the source, while files are being read. */
export interface Loading {
  readonly loading: { readonly file: string; readonly rows: number; readonly share?: number };
}

/** The kinds and namespaces in which a caller can see something. */
export async function contentsOf(
  engine: Engine,
  caller: Caller | undefined,
  signal: AbortSignal,
): Promise<Pick<Source, 'kinds' | 'namespaces'>> {
  const reads = engine.everywhere({ caller });
  const kinds: SourceKind[] = [];
  const names = new Set<string>();
  for (const { kind, operations } of engine.kinds) {
    if (!operations.includes('list')) continue;
    const summary = { by: 'tenant_meta.namespace as name' };
    const { rows } = (await reads.list(kind, { summary }, { signal })).summary_response;
    if (rows.length > 0) kinds.push({ kind, joinKeys: joinKeysOf(engine.kinds, kind) });
    for (const { name } of rows) for (const each of lineageOf(String(name))) names.add(each);
  }
  // A caller sees their tenant's record from anywhere in it, which makes the tenant no choice.
  const ranges = caller?.reach?.filter(({ kinds }) => kinds?.join() !== 'Tenant');
  for (const { namespace } of ranges ?? []) names.add(namespace);
  const reached = (name: string): boolean =>
    ranges?.some(({ namespace, descendants = false }) =>
      inRange(name, { namespace, descendants }),
    ) ?? true;
  return { kinds, namespaces: [...names].filter(reached).sort(compareText) };
}

const lineageOf = (namespace: string): string[] => [...ancestorsOf(namespace), namespace];
