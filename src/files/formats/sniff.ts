// Tells JSON and YAML from other text by a sample, without loading a parser.
const OPENS_JSON = /^[\s\x1e]*[[{]/; // eslint-disable-line no-control-regex
const OPENS_JSON_ROW = /^\s*(?:\[\s*)?\{\s*"/;
const JSON_LINE = /^[ \t]*\[?\{\s*(?:"|$)/m;
const OPENS_YAML = /^\s*(?:---|%YAML|(?:-|[\w@.-]+:|".*?":|'.*?':)(?:\s|$))/;
const YAML_LINE = /^\s|^$|^(?:[#%-]|\.\.\.|(?:[\w@.-]+|".*?"|'.*?'):(?:\s|$))/;

/** A binary file, or markup such as a proxy's error page. A header that opens with a quoted key is neither. */
export const NOT_DATA = /^(?!""").*\0|^\s*<(?:!doctype|html|\?xml)\b/i;

export const opensLikeJson = (sample: string): boolean => OPENS_JSON.test(sample);

/** Stricter than `opensLikeJson`, since a CSV header may start with a bracket. */
export const opensWithJsonRow = (sample: string): boolean => OPENS_JSON_ROW.test(sample);

export function looksLikeYaml(sample: string): boolean {
  const lines = sample.split(/\r\n?|\n/, 30);
  const first = lines.find((line) => !/^\s*(?:#|$)/.test(line)) ?? '';
  // A CSV title such as "Export: findings" opens like YAML, so the lines below it must fit too.
  return OPENS_YAML.test(first) && lines.slice(0, 5).every((line) => YAML_LINE.test(line));
}

/** JSON may also follow other text, such as a log line. */
export function looksLikeJson(sample: string): boolean {
  if (opensLikeJson(sample) || sample.trim() === '') return true;
  const at = sample.search(JSON_LINE);
  // After an odd number of quotes, the line is inside a cell of CSV.
  return at >= 0 && sample.slice(0, at).split('"').length % 2 === 1 && !looksLikeYaml(sample);
}
