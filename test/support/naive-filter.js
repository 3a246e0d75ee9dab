import { RE2JS } from 're2js';
import {
  byCodePoint,
  byNumber,
  fractionOf,
  isEmptyMap,
  isIntegerText,
  KEY,
  keysOf,
  reached,
  sign,
  timeOf,
  unquote,
  unquoted,
} from './naive-values.js';

const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const WORD_END = String.raw`(?![\p{L}\p{N}_@$-])`;
const SECOND = 10n ** 9n;
const UNITS = {
  ns: 1n,
  us: 1000n,
  ms: 10n ** 6n,
  s: SECOND,
  m: 60n * SECOND,
  h: 3600n * SECOND,
  d: 86_400n * SECOND,
  w: 604_800n * SECOND,
};

function durationOf(text) {
  let total = 0n;
  for (const [, number, unit] of text.matchAll(/([\d.]+)([a-z]+)/g)) {
    const [over, under] = fractionOf(`0${number}`);
    total += (over * UNITS[unit]) / under;
  }
  return text.startsWith('-') ? -total : total;
}

function bare(text) {
  const isNumber =
    /^-?(0|[1-9]\d{0,19})(\.\d+)?(e[+-]?\d+)?$/i.test(text) && Number.isFinite(Number(text));
  const boolean = ['false', 'true'].indexOf(text.toLowerCase());
  return { text, time: timeOf(text), isNumber, boolean: boolean < 0 ? undefined : boolean === 1 };
}

/** -1, 0 or 1; `equal` where two things are equal but have no order; else nothing. */
function compare(stored, { text, time, isNumber, boolean }) {
  if (typeof stored === 'boolean') return stored === boolean ? 'equal' : undefined;
  if (typeof stored === 'number' && isNumber) {
    // As in JSON text, an integer that a double would round is kept whole.
    const rounds = isIntegerText(text) && String(Number(text)) !== text;
    return byNumber(stored, rounds ? text : Number(text));
  }
  if (typeof stored !== 'string') return undefined;
  if (isNumber && isIntegerText(stored)) return byNumber(stored, text);
  if (time !== undefined && timeOf(stored) !== undefined) return sign(timeOf(stored), time);
  if (isNumber) return stored === text ? 'equal' : undefined;
  return text === undefined ? undefined : byCodePoint(stored, text);
}

const OUTCOMES = { '==': [0, 'equal'], '<': [-1], '<=': [-1, 0], '>': [1], '>=': [1, 0] };

/** A valid filter as a function of an object. `now` is in nanoseconds. */
export function naiveFilter(source, now) {
  let rest = source.trim();
  const take = (pattern) => {
    const [token] = new RegExp(`^(?:${pattern})`, 'isu').exec(rest) ?? [];
    if (token !== undefined) rest = rest.slice(token.length).trimStart();
    return token;
  };
  const word = (text) => take(`(?:${text})${WORD_END}`);
  const list = (item, separator) => {
    const items = [item()];
    while (take(separator)) items.push(item());
    return items;
  };

  function value() {
    const call = take(String.raw`(?:date|now)\s*\(`);
    if (call) {
      const argument = unquote(take('[^)]*').trim());
      take('\\)');
      return { time: /^d/i.test(call) ? timeOf(argument) : now + durationOf(argument) };
    }
    const quoted = take(QUOTED);
    if (quoted === undefined) return bare(take(String.raw`[^\s,()[\]]+`));
    return { text: unquote(quoted), time: timeOf(unquote(quoted)) };
  }

  function values() {
    if (!take('\\[')) return [value()];
    const items = rest.startsWith(']') ? [] : list(value, ',');
    take('\\]');
    return items;
  }

  function condition() {
    const keys = keysOf(take(`${KEY}(?:\\.${KEY})*`));
    const operator = take('[=!]=|[<>]=?');
    const negated = operator === '!=' || word('not') !== undefined;
    let holds;
    if (!operator && word('exists')) holds = (stored) => !isEmptyMap(stored);
    else if (!operator && word('matches')) {
      const regex = RE2JS.compile(value().text);
      holds = (stored) => typeof stored === 'string' && regex.test(stored);
    } else {
      const literals = operator || !word('in|contains') ? [value()] : values();
      const outcomes = OUTCOMES[operator] ?? OUTCOMES['=='];
      const isRange = outcomes !== OUTCOMES['=='];
      const seen = (stored, { isNumber }) => (isRange && isNumber ? unquoted(stored) : stored);
      holds = (stored) =>
        literals.some((literal) => outcomes.includes(compare(seen(stored, literal), literal)));
    }
    return (object) => reached(object, keys).some(holds) !== negated;
  }

  function factor() {
    const opening = take(String.raw`(?:not\s*)?\(`);
    if (!opening) return condition();
    const inner = filter();
    take('\\)');
    return opening === '(' ? inner : (object) => !inner(object);
  }

  function filter() {
    const terms = list(() => list(factor, `and${WORD_END}`), `or${WORD_END}`);
    return (object) => terms.some((factors) => factors.every((test) => test(object)));
  }

  if (rest === '') return () => true;
  const test = filter();
  if (rest !== '') throw new Error(`Not a filter: ${source}`);
  return test;
}
