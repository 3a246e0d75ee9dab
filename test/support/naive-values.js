// The naive evaluation restates the language as plainly as it can, and shares no code with `src/`.

export const isMap = (value) =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const isEmptyMap = (value) => isMap(value) && Object.keys(value).length === 0;
export const sign = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

export function byCodePoint(a, b) {
  const [x, y] = [a, b].map((text) => Array.from(text, (character) => character.codePointAt(0)));
  const at = x.findIndex((point, i) => point !== y[i]);
  return at < 0 ? sign(x.length, y.length) : sign(x[at], y[at] ?? -1);
}

export const KEY = String.raw`(?:"(?:\\.|[^"\\])*"|[\p{L}\p{M}\p{N}_@$-]+)`;

export function unquote(text) {
  const escapes = (pair, next) => (next === '\\' || next === text[0] ? next : pair);
  return /^["']/.test(text) ? text.slice(1, -1).replace(/\\(.)/gs, escapes) : text;
}

export function keysOf(path) {
  const keys = path.match(new RegExp(KEY, 'gsu')).map(unquote);
  const inAnnotations = keys[0] === 'meta' && keys[1] === 'annotations' && keys.length > 2;
  return inAnnotations ? ['meta', 'annotations', keys.slice(2).join('.')] : keys;
}

/** The items of a comma-separated parameter. */
export const itemsOf = (text) =>
  ((text ?? '').match(/(?:"(?:\\.|[^"\\])*"|[^,])+/gs) ?? [])
    .map((item) => item.trim())
    .filter(Boolean);

export function reached(value, keys) {
  if (Array.isArray(value)) return value.flatMap((element) => reached(element, keys));
  if (value === null) return [];
  if (keys.length === 0) return [value];
  return isMap(value) && Object.hasOwn(value, keys[0])
    ? reached(value[keys[0]], keys.slice(1))
    : [];
}

export const scalarsAt = (object, keys) => reached(object, keys).filter((value) => !isMap(value));

export function jsonOf(value) {
  if (Array.isArray(value)) return `[${value.map(jsonOf)}]`;
  if (!isMap(value)) return JSON.stringify(value);
  const keys = Object.keys(value).sort(byCodePoint);
  return `{${keys.map((key) => `${JSON.stringify(key)}:${jsonOf(value[key])}`)}}`;
}

export const NS_PER_MS = 1_000_000n;

/** Nanoseconds since 1970 at the start of a day. The month counts from 0, and may overflow. */
export const midnight = (year, month, day) =>
  BigInt(new Date(0).setUTCFullYear(year, month, day)) * NS_PER_MS;

const TIME =
  /^(\d{4})-(\d\d)-(\d\d)(?:[Tt ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,9}))?)?(?: ?(?:[Zz]|UTC|([+-])([01]\d|2[0-3])(?::?([0-5]\d))?))?)?$/;

/** Nanoseconds since 1970, if the value is a time. */
export function timeOf(value) {
  const match = typeof value === 'string' && TIME.exec(value);
  if (!match) return undefined;
  const [year, month, day, hour, minute, second, , , zoneHour, zoneMinute] = match
    .slice(1)
    .map((part) => Number(part ?? 0));
  const start = midnight(year, month - 1, day);
  if (
    year === 0 ||
    !new Date(Number(start / NS_PER_MS)).toISOString().startsWith(value.slice(0, 10))
  )
    return undefined;
  const zone = (zoneHour * 60 + zoneMinute) * (match[8] === '-' ? -1 : 1);
  const seconds = (hour * 60 + minute - zone) * 60 + second;
  const time = start + BigInt(seconds) * 10n ** 9n + BigInt((match[7] ?? '').padEnd(9, '0'));
  return time >= midnight(1, 0, 1) && time < midnight(10000, 0, 1) ? time : undefined;
}

export const isIntegerText = (value) =>
  typeof value === 'string' && /^-?(0|[1-9][0-9]{0,19})$/.test(value);
export const isDecimalText = (value) =>
  typeof value === 'string' && /^-?(0|[1-9][0-9]{0,19})\.[0-9]+$/.test(value);
export const isNumeric = (value) =>
  typeof value === 'number' || isIntegerText(value) || isDecimalText(value);

/** A decimal text stands for the number that JSON would read without the quotes. */
export const unquoted = (value) => (isDecimalText(value) ? JSON.parse(value) : value);

/** A double, or decimal text, as an exact fraction. */
export function fractionOf(value) {
  if (typeof value === 'number') {
    let under = 1n;
    for (; !Number.isInteger(value); value *= 2) under *= 2n;
    return [BigInt(value), under];
  }
  const [, whole, part = '', exponent = 0] = /^(-?\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(value);
  const power = BigInt(Number(exponent) - part.length);
  return power < 0n
    ? [BigInt(whole + part), 10n ** -power]
    : [BigInt(whole + part) * 10n ** power, 1n];
}

export function byNumber(a, b) {
  const [[p, q], [r, s]] = [fractionOf(a), fractionOf(b)];
  return sign(p * s, r * q);
}

/** The double nearest to the exact sum of doubles. */
export function exactSum(numbers) {
  const scaled = numbers
    .map(fractionOf)
    .reduce((sum, [over, under]) => sum + (over << 1074n) / under, 0n);
  return Number(`${scaled * 5n ** 1074n}e-1074`);
}

/** A version's numeric parts and pre-release identifiers, if the value is one. */
export function versionOf(value) {
  const match = !isMap(value) && /^v?(\d+(?:\.\d+)*)(?:-([\w.-]+))?(?:\+[\w.-]+)?$/i.exec(value);
  return match ? { parts: match[1].split('.'), early: match[2]?.split('.') } : undefined;
}

export function byVersion(a, b) {
  const [x, y] = [a, b].map(versionOf);
  const first = (p, q, compare) =>
    (p.length > q.length ? p : q).map((_, i) => compare(p[i], q[i])).find(Boolean) ?? 0;
  const byInteger = (p = 0, q = 0) => sign(BigInt(p), BigInt(q));
  const rank = (word) => (word === undefined ? 0 : /^\d+$/.test(word) ? 1 : 2);
  const byIdentifier = (p, q) => sign(rank(p), rank(q)) || (rank(p) === 1 ? byInteger : sign)(p, q);
  return (
    first(x.parts, y.parts, byInteger) ||
    (x.early && y.early ? first(x.early, y.early, byIdentifier) : sign(!x.early, !y.early))
  );
}

/** The ascending order of scalars, where `undefined` is no value. `order` is from `orderOf`. */
export function bySortOrder(a, b, order) {
  const declared = order === 'versions' ? [] : order;
  const classes = [
    [(value) => value === undefined, () => 0],
    [() => order === 'versions', byVersion],
    [(value) => typeof value === 'boolean', sign],
    [isNumeric, (x, y) => byNumber(unquoted(x), unquoted(y))],
    [(value) => timeOf(value) !== undefined, (x, y) => sign(timeOf(x), timeOf(y))],
    [(value) => declared.includes(value), (x, y) => declared.indexOf(x) - declared.indexOf(y)],
    [(value) => typeof value === 'string', byCodePoint],
    [isMap, () => 0],
  ];
  const [x, y] = [a, b].map((value) => classes.findIndex(([holds]) => holds(value)));
  return x - y || classes[x][1](a, b);
}

/** Sort order, in which no two distinct values tie. */
export const byRank = (a, b, order) =>
  bySortOrder(a, b, order) || byCodePoint(jsonOf(a ?? null), jsonOf(b ?? null));

/** The distinct values other than `{}`, in order. */
export const uniqueValues = (values, order) =>
  [...new Map(values.map((value) => [jsonOf(value), value])).values()]
    .filter((value) => !isEmptyMap(value))
    .sort((a, b) => byRank(a, b, order));

/** Compares rows by the least scalar of their values, or when descending by the greatest. */
export function byKey(valuesOf, descending, order) {
  const compare = (a, b) => (descending ? -1 : 1) * bySortOrder(a, b, order);
  const keys = new Map();
  const keyOf = (row) => {
    if (!keys.has(row)) keys.set(row, scalarsAt(valuesOf(row), []).sort(compare)[0]);
    return keys.get(row);
  };
  return (a, b) => compare(keyOf(a), keyOf(b));
}

export const LEVELS = ['UNSPECIFIED', 'CRITICAL', 'HIGH', 'MEDIUM', 'LOW'].map(
  (name) => `FINDING_LEVEL_${name}`,
);

/** How the values of a path or an expression sort: as versions, or with some texts in a declared order. */
export function orderOf(kind, { keys, versions }) {
  if (versions) return 'versions';
  return kind === 'Finding' && jsonOf(keys) === '["spec","level"]' ? LEVELS : [];
}

export function declaresList(kind, keys) {
  const own = kind === 'Finding' ? ['spec.finding_categories', 'spec.finding_tags'] : [];
  return ['meta.tags', ...own].some((path) => jsonOf(keysOf(path)) === jsonOf(keys));
}
