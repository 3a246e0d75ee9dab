// Files or a store, as the explorer's server asks of them.
import { basename, resolve, sep } from 'node:path';
import type { Engine } from '../../engine/api.js';
import { invalid } from '../../errors.js';
import type { Files } from '../../files/files.js';
import { holdFiles } from '../../files/held.js';
import { splitSelector, STANDARD_INPUT } from '../../files/inputs/find-inputs.js';
import { kindNamed, kindNames } from '../../files/kind-names.js';
import { ANY_KIND } from '../../files/planner.js';
import { joinKeysOf } from '../../kinds/join-keys.js';
import { contentsOf, EVERY_NAMESPACE } from '../../server/http/explorer-source.js';
import { readCatalogue, readKinds } from '../documents.js';
import type { FileFlags } from '../file-flags.js';
import { readingOf } from '../input.js';
import { parseStoreUrl, withoutCredentials } from '../open-store.js';
import type { Explored } from './handler.js';

/** The flags of the command, and the words that would give `trommel list` the same data. */
export interface Given {
  readonly flags: FileFlags;
  readonly words: readonly string[];
}

/**
 * What to give `trommel list -r` in place of a path, so that it reads the files that were `found` there.
 * It would take rows that name no kind for that kind's, so a folder with such files is not given whole.
 */
function pathsFor(
  given: string,
  found: Iterable<string>,
  kindless: Iterable<string> = [],
): string[] {
  const [path, selector] = splitSelector(given);
  const root = resolve(path === '-' ? STANDARD_INPUT : path) + sep;
  const isWithin = (file: string): boolean => (resolve(file) + sep).startsWith(root);
  const own = [...found].filter(isWithin);
  if (own.length === 0) return [];
  if (path === '-' || ![...kindless].some(isWithin)) return [given];
  return own.map((file) => (selector ? `${file}#${selector}` : file));
}

export async function exploredFiles(
  files: Files,
  paths: readonly string[],
  { flags, words }: Given,
  onRows: (count: number) => void,
): Promise<Explored> {
  const { namespace, now, resource } = flags;
  const catalogue = await readCatalogue(flags.kinds);
  const held = await holdFiles(files, {
    kinds: catalogue,
    namespace,
    now: now && (() => now),
    onRows,
  });
  const kinds = [...held.kinds].map(([kind, found]) => {
    const kindless = kind === ANY_KIND ? undefined : held.kinds.get(ANY_KIND);
    const some = paths.flatMap((path) => pathsFor(path, found, kindless));
    return {
      kind,
      joinKeys: joinKeysOf(catalogue, kind),
      files: {
        paths: some.length > 0 ? some : paths,
        named: kind !== ANY_KIND || held.kinds.size > 1,
      },
    };
  });
  const scoped = namespace === undefined ? [] : ['-n', namespace, '--traverse'];
  return {
    describe: async () => ({
      title: paths.map((path) => (path === '-' ? STANDARD_INPUT : basename(path))).join(', '),
      origin: { type: 'files', flags: [...words, ...scoped], options: readingOf(flags) },
      kinds,
      namespaces: [EVERY_NAMESPACE],
      kind: resource && (kindNamed(kindNames(catalogue), resource) ?? resource),
      now: now?.toISOString(),
    }),
    queriesIn(name) {
      if (name === EVERY_NAMESPACE) return held;
      const message = `Files are asked in the namespace "${EVERY_NAMESPACE}". Filter on tenant_meta.namespace, or start with -n.`;
      throw invalid('INVALID_PARAMETER', message, { field: 'namespace' });
    },
  };
}

export async function exploredStore(
  engine: Engine,
  url: string,
  { flags, words }: Given,
): Promise<Explored> {
  const { namespace, now, resource } = flags;
  const shown = withoutCredentials(url);
  const { type: adapter, location } = parseStoreUrl(shown);
  const options = flags.kinds === undefined ? {} : { kinds: await readKinds(flags.kinds) };
  const kind =
    resource && engine.kinds.get(kindNamed(kindNames(engine.kinds), resource) ?? resource).kind;
  const chosen = namespace === undefined ? [] : [engine.namespace(namespace).name];
  return {
    async describe(signal) {
      const { kinds, namespaces } = await contentsOf(engine, undefined, signal);
      return {
        title: basename(location),
        origin: { type: 'store', flags: ['--db', shown, ...words], options, adapter, location },
        kinds,
        namespaces: [...new Set([EVERY_NAMESPACE, ...namespaces, ...chosen])],
        namespace,
        kind,
        now: now?.toISOString(),
      };
    },
    queriesIn: (name) => (name === EVERY_NAMESPACE ? engine.everywhere() : engine.namespace(name)),
  };
}
