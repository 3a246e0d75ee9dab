import type { Collation } from '../../value/order.js';
import { parseVersion } from '../../value/version.js';
import { readNumber } from '../../value/written.js';
import { patternOf } from '../regex.js';
import { partsOf, VARIADIC, type Expression, type Subject } from '../tree.js';
import type { Options } from './options.js';
import { bucket, part, time } from './time-functions.js';
import { asNumber, asReached, type Mapper, type Value } from './value.js';

/** How a function or a measure is called. */
export interface Signature {
  /** For messages, such as `bin(n, width)`. */
  readonly usage: string;
  /** The fewest and the most expressions that it takes, before any options. The default is one. */
  readonly operands?: readonly [least: number, most: number];
  /** Reads its options. */
  readonly prepare?: (options: Options) => unknown;
}

/** Applies to each value that its operand reaches, and gives nothing for one that it cannot read. */
export interface ValueFunction extends Signature {
  readonly prepare: (options: Options) => Mapper;
}

/** Applies to all that its operands reach, maps included. */
export interface ListFunction extends Signature {
  readonly ofAll: (operands: Value[][]) => Value[];
  /** It does not look at the values, so a column need not hold what is inside a map. */
  readonly onlyCounts?: boolean;
}

const ofText =
  (change: (text: string) => Value | Value[] | undefined): Mapper =>
  (value) => {
    const reached = asReached(value);
    return typeof reached === 'string' ? change(reached) : undefined;
  };

function version(value: Value): Value | undefined {
  // YAML and CSV read the version 2.1 as a number.
  const text = typeof value === 'number' ? String(value) : value;
  return typeof text === 'string' && parseVersion(text) ? text : undefined;
}

const split: ValueFunction['prepare'] = (options) => {
  const separator = options.next('a separator such as ","', (text) => text || undefined);
  return ofText((text) =>
    text
      .split(separator)
      .map((piece) => piece.trim())
      .filter(Boolean),
  );
};

const extract: ValueFunction['prepare'] = (options) => {
  const pattern = patternOf(options.pattern());
  return ofText((text) => pattern.extract(text));
};

const bin: ValueFunction['prepare'] = (options) => {
  const width = options.number('a width above 0', (number) => number > 0);
  // Rounding to the width's own decimals makes three tenths 0.3, and not 0.30000000000000004.
  const [digits, exponent] = width.toExponential().split('e');
  const decimals = digits!.replace('.', '').length - 1 - Number(exponent);
  const multiple =
    decimals <= 0 || decimals > 100
      ? (count: number) => count * width
      : (count: number) => Number((count * width).toFixed(decimals));
  return (value) => {
    const number = asNumber(value);
    if (number === undefined) return undefined;
    const nearest = Math.round(number / width);
    // Multiples that lie closer together than doubles do leave a number as it is.
    if (!Number.isSafeInteger(nearest)) return number;
    const start = multiple(multiple(nearest) > number ? nearest - 1 : nearest) + 0;
    return Number.isFinite(start) ? start : undefined;
  };
};

/** Every function of the language. */
export const FUNCTIONS: ReadonlyMap<string, ValueFunction | ListFunction> = new Map(
  Object.entries<ValueFunction | ListFunction>({
    number: { usage: 'number(x)', prepare: () => readNumber },
    time: { usage: 'time(x, s|ms|us|ns) or time(x, dmy|mdy|ymd [, zone])', prepare: time },
    version: { usage: 'version(x)', prepare: () => version },
    lower: { usage: 'lower(x)', prepare: () => ofText((text) => text.toLowerCase()) },
    split: { usage: 'split(x, ",")', prepare: split },
    extract: { usage: 'extract(x, "regex")', prepare: extract },
    bucket: { usage: 'bucket(t, unit [, zone])', prepare: bucket },
    part: { usage: 'part(t, unit [, zone])', prepare: part },
    bin: { usage: 'bin(n, width)', prepare: bin },
    size: { usage: 'size(x)', ofAll: ([values]) => [values!.length], onlyCounts: true },
    [VARIADIC]: {
      usage: 'coalesce(x, y, …)',
      operands: [1, Infinity],
      ofAll: (operands) => operands.find((values) => values.length > 0) ?? [],
    },
  }),
);

export const asVersion = (operand: Expression): Expression => ({
  kind: 'call',
  name: 'version',
  operands: [operand],
  options: [],
});

/** Whether evaluating an expression may be a long search, which must be able to pause. */
export const searchesText = (expression: Expression | undefined): boolean =>
  !!expression &&
  partsOf(expression).some((part) => part.kind === 'call' && part.name === 'extract');

/** Whether an expression's values compare as versions. */
export function givesVersions(expression: Expression | undefined): boolean {
  if (expression?.kind !== 'call') return false;
  const { name, operands } = expression;
  return name === 'version' || (name === 'coalesce' && operands.every(givesVersions));
}

/** How a subject's values sort. `declared` is the kind's own order, if the subject is a path. */
export const collationOf = (
  subject: Subject & { readonly declared: readonly string[] },
): Collation => (givesVersions(subject.expression) ? 'version' : subject.declared);
