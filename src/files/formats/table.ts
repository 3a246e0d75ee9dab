import type { FileFormat } from '../options.js';

const EXTENSIONS: Readonly<Record<string, FileFormat>> = {
  json: 'json',
  jsonl: 'json',
  ndjson: 'json',
  yaml: 'yaml',
  yml: 'yaml',
  csv: 'csv',
  tsv: 'csv',
};

/** Text in which to look for a format, a separator or a header. */
export const SAMPLE_BYTES = 64 * 1024;

const OPENS_JSON = /^[\s\x1e]*[[{]/; // eslint-disable-line no-control-regex
const JSON_LINE = /^[ \t]*\[?\{\s*(?:"|$)/m;
const OPENS_YAML = /^\s*(?:---|%YAML|(?:-|[\w@.-]+:|".*?":|'.*?':)(?:\s|$))/;
const YAML_LINE = /^\s|^$|^(?:[#%-]|\.\.\.|(?:[\w@.-]+|".*?"|'.*?'):(?:\s|$))/;

export function formatOfName(name: string): FileFormat | undefined {
  const extension = /\.(\w+)(?:\.gz)?$/i.exec(name)?.[1]!.toLowerCase() ?? '';
  return Object.hasOwn(EXTENSIONS, extension) ? EXTENSIONS[extension] : undefined;
}

/** JSON shows in its first character, so a slow pipe of it need not be waited for. */
export function showsFormat(head: Buffer): boolean {
  return head.length >= SAMPLE_BYTES || OPENS_JSON.test(head.toString('latin1'));
}

/** What a file holds. Text that is plainly JSON counts for more than its name. */
export function formatOf(name: string, sample: string): FileFormat {
  const named = formatOfName(name);
  if (named === 'csv') return /^\s*(?:\[\s*)?\{\s*"/.test(sample) ? 'json' : named;
  if (named) return named;
  if (OPENS_JSON.test(sample) || sample.trim() === '') return 'json';
  // A title such as "Export: findings" opens like YAML, but the header below it does not go on so.
  const lines = sample.split(/\r\n?|\n/, 30);
  const first = lines.find((line) => !/^\s*(?:#|$)/.test(line)) ?? '';
  if (OPENS_YAML.test(first) && lines.slice(0, 5).every((line) => YAML_LINE.test(line)))
    return 'yaml';
  return JSON_LINE.test(sample) ? 'json' : 'csv';
}
