import { COMPRESSIONS } from '../inputs/compression.js';
import type { Format } from './format.js';
import { looksLikeJson, looksLikeYaml, opensWithJsonRow } from './sniff.js';

/** Every file format. Text that none of them recognises is read as CSV. */
export const FORMAT_TABLE = [
  {
    name: 'json',
    titles: ['JSON', 'JSON Lines'],
    extensions: ['json', 'jsonl', 'ndjson', 'sarif'],
    recognises: looksLikeJson,
    load: async () => (await import('./json.js')).readJson,
  },
  {
    name: 'yaml',
    titles: ['YAML'],
    extensions: ['yaml', 'yml'],
    recognises: looksLikeYaml,
    load: async () => (await import('./yaml.js')).readYaml,
  },
  {
    name: 'csv',
    titles: ['CSV', 'TSV'],
    extensions: ['csv', 'tsv'],
    isMisnamed: opensWithJsonRow,
    load: async () => (await import('./csv/read-csv.js')).readCsv,
  },
  {
    name: 'parquet',
    titles: ['Parquet'],
    extensions: ['parquet'],
    // "PAR1", and the start of the first page or the footer.
    magic: '5041523115',
    load: async () => (await import('./parquet.js')).readParquet,
  },
  {
    name: 'xlsx',
    titles: ['.xlsx'],
    extensions: ['xlsx'],
    magic: '504b0304',
    hasSheets: true,
    load: async () => (await import('./xlsx.js')).readXlsx,
  },
] as const satisfies readonly Format[];

/** The format that a file's extension gives, looking past that of a compression. */
export function formatOfName(file: string): Format | undefined {
  const [, inner, last] = /(?:\.(\w+))?\.(\w+)$/.exec(file.toLowerCase()) ?? [];
  const extension = COMPRESSIONS.some((known) => known.extension === last) ? inner : last;
  return FORMAT_TABLE.find(({ extensions }) => extensions.some((known) => known === extension));
}

/** Such as "JSON, YAML or CSV". */
export const oneOf = (titles: readonly string[]): string =>
  titles.join(', ').replace(/, (?=[^,]*$)/, ' or ');
