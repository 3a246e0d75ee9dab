// The question as a command, as curl and as TypeScript.
import { MAX_PAGE_SIZE } from '../plan/page-size.js';
import type { ListParameters } from '../plan/request.js';
import { EVERY_NAMESPACE } from '../server/http/explorer-source.js';
import { API_URL, type Collection } from './api.js';

const quoted = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

const shellLines = (lines: readonly (readonly string[])[]): string =>
  lines
    .filter(({ length }) => length > 0)
    .map((words) => words.map(quoted).join(' '))
    .join(' \\\n  ');

function command(
  { source, namespace, kind }: Collection,
  { filter, select, sort, summary }: ListParameters,
): string {
  const { origin } = source;
  const files = source.kinds.find((each) => each.kind === kind)?.files;
  const start =
    origin.type === 'server'
      ? ['api', 'list', '--api', API_URL]
      : [
          'list',
          ...(files?.paths ?? []).map((path) => path.replace(/^(?=-.)/, './')),
          ...origin.flags,
        ];
  const flags = Object.entries({
    '-f': filter,
    '--select': select,
    '--by': summary?.by,
    '--measure': summary?.measures,
    '--sort': summary?.sort ?? sort?.path,
    '--limit': summary?.limit,
  });
  return shellLines([
    [
      'trommel',
      ...start,
      ...(files?.named === false ? [] : ['-r', kind]),
      ...(namespace === EVERY_NAMESPACE ? [] : ['-n', namespace, '--traverse']),
      ...(files || summary ? [] : ['--list-all']),
    ],
    ...flags.map(([flag, value]) => (value ? [flag, String(value)] : [])),
  ]);
}

const scoped = ({ namespace }: Collection, parameters: ListParameters): ListParameters =>
  namespace === EVERY_NAMESPACE ? parameters : { ...parameters, traverse: true };

function curl(collection: Collection, parameters: ListParameters): string {
  const { source, namespace, kind } = collection;
  const paging = parameters.summary ? {} : { page_size: MAX_PAGE_SIZE, page_cursor: 'start' };
  const list_parameters = { ...scoped(collection, parameters), ...paging };
  const body = { spec: { query_spec: { kind, list_parameters } } };
  const token =
    source.origin.type === 'server' ? ['-H "Authorization: Bearer $TROMMEL_TOKEN"'] : [];
  const url = `${API_URL}/v1/namespaces/${namespace}/queries`;
  return [`curl ${quoted(url)}`, ...token, `--data ${quoted(JSON.stringify(body))}`].join(
    ' \\\n  ',
  );
}

/** JSON, with the quotes taken off the keys that need none. */
const literal = (value: unknown): string =>
  JSON.stringify(value, null, 2).replace(/^(\s*)"([a-z_]\w*)":/gim, '$1$2:');

/** The imports, the statements that open the data, the object to ask, and the statement that closes. */
function opening({ source, namespace, kind }: Collection): {
  imports: string[];
  open: string;
  reads: string;
  close?: string;
} {
  const { origin, now } = source;
  const options = (...members: (string | false | undefined)[]): string => {
    const given = origin.type === 'server' ? {} : origin.options;
    const clock = now && `now: () => new Date(${literal(now)})`;
    const own = Object.entries(given).filter(
      ([name, value]) => name !== 'kind' && String(value) !== '',
    );
    const all = [
      ...members,
      ...own.map(([name, value]) => `${name}: ${JSON.stringify(value)}`),
      clock,
    ].filter(Boolean);
    return all.length > 0 ? `{ ${all.join(', ')} }` : '{}';
  };
  const inNamespace = `namespace(${literal(namespace)})`;
  switch (origin.type) {
    case 'server':
      return {
        imports: ['{ createClient } from "trommel/client"'],
        open: `const client = createClient(${options(`url: ${literal(API_URL)}`, 'token: process.env.TROMMEL_TOKEN')});`,
        reads: `client.${inNamespace}`,
      };
    case 'store':
      return {
        imports: [
          '{ createEngine } from "trommel"',
          `{ ${origin.adapter} } from "trommel/${origin.adapter}"`,
        ],
        open: `const engine = await createEngine(${options(`storage: ${origin.adapter}(${literal(origin.location)})`)});`,
        reads: `engine.${namespace === EVERY_NAMESPACE ? 'everywhere()' : inNamespace}`,
        close: 'await engine.close();',
      };
    case 'files': {
      const { paths = [], named = true } =
        source.kinds.find((each) => each.kind === kind)?.files ?? {};
      return {
        imports: ['{ openFiles } from "trommel/files"'],
        open: `const files = await openFiles(${JSON.stringify(paths)}, ${options(named && `kind: ${literal(kind)}`)});`,
        reads: 'files',
        close: 'await files.close();',
      };
    }
  }
}

function typescript(collection: Collection, parameters: ListParameters): string {
  const { origin } = collection.source;
  const { imports, open, reads, close } = opening(collection);
  const traverses = origin.type === 'files' && origin.flags.includes('--traverse');
  const asked = literal(
    traverses ? { ...parameters, traverse: true } : scoped(collection, parameters),
  );
  const given = origin.type === 'files' ? asked : `${literal(collection.kind)}, ${asked}`;
  const ask = parameters.summary
    ? `const { summary_response } = await ${reads}.list(${given});\nconst rows = summary_response?.rows ?? [];\nfor (const row of rows) console.log(JSON.stringify(row));`
    : `const rows = ${reads}.iterate(${given});\nfor await (const row of rows) console.log(JSON.stringify(row));`;
  return [...imports.map((names) => `import ${names};`), '', open, ask, close ?? '']
    .join('\n')
    .trim();
}

export const SNIPPETS = {
  Command: command,
  curl,
  TypeScript: typescript,
  Link: (): string => location.href,
};
