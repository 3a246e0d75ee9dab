import { RE2JS } from 're2js';
import { takeExpression, takeInstant } from './naive-expression.js';
import { QUOTED, Text, WORD_END } from './naive-text.js';
import { DURATION, durationOf, secondsOf } from './naive-times.js';
import {
  byCodePoint,
  byNumber,
  byVersion,
  isEmptyMap,
  isIntegerText,
  isMap,
  isNumeric,
  sign,
  timeOf,
  unquote,
  unquoted,
  versionOf,
} from './naive-values.js';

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

/** As `compare`, for two stored values. */
function compareStored(a, b, isRange) {
  if (isMap(a) || isMap(b)) return undefined;
  if (typeof a === 'boolean' || typeof b === 'boolean') return a === b ? 'equal' : undefined;
  const isNumber = (value) =>
    isRange ? isNumeric(value) : typeof value === 'number' || isIntegerText(value);
  if (isNumber(a) && isNumber(b)) return byNumber(unquoted(a), unquoted(b));
  if (timeOf(a) !== undefined && timeOf(b) !== undefined) return sign(timeOf(a), timeOf(b));
  if (typeof a === typeof b) return byCodePoint(a, b);
  return String(a) === String(b) ? 'equal' : undefined;
}

const compareVersions = (a, b) => (versionOf(a) && versionOf(b) ? byVersion(a, b) : undefined);

const OUTCOMES = { '==': [0, 'equal'], '<': [-1], '<=': [-1, 0], '>': [1], '>=': [1, 0] };

/**
 * A valid filter, or a list of them, as a function of an object. `now` is in nanoseconds. For the
 * `having` of a summary, `columns` are its columns.
 */
export function naiveFilter(source, now, columns) {
  if (Array.isArray(source)) {
    const tests = source.map((one) => naiveFilter(one, now));
    return (object) => tests.every((test) => test(object));
  }
  const text = new Text(source);
  const expression = () => takeExpression(text, { now, columns });

  function value(subject) {
    const time = takeInstant(text, now);
    if (time !== undefined) return { time };
    const quoted = text.take(QUOTED);
    if (quoted !== undefined) return { text: unquote(quoted), time: timeOf(unquote(quoted)) };
    const duration = subject.arithmetic && text.word(DURATION);
    return bare(duration ? String(secondsOf(durationOf(duration))) : text.literal());
  }

  function values(subject) {
    if (!text.take('\\[')) return [value(subject)];
    const items = text.rest.startsWith(']') ? [] : text.list(() => value(subject));
    text.take('\\]');
    return items;
  }

  function closed(inner) {
    text.take('\\)');
    return inner;
  }

  /** Tests one value that the subject reaches in an object. */
  function comparison(subject, operator) {
    const outcomes = OUTCOMES[operator] ?? OUTCOMES['=='];
    const isRange = outcomes !== OUTCOMES['=='];
    if (operator && text.take(String.raw`field\s*\(`)) {
      const other = closed(expression());
      const order = subject.versions || other.versions ? compareVersions : compareStored;
      return (stored, object) =>
        other.values(object).some((one) => outcomes.includes(order(stored, one, isRange)));
    }
    const literals = operator || !text.word('in|contains') ? [value(subject)] : values(subject);
    const order = (stored, literal) =>
      subject.versions
        ? compareVersions(stored, literal.text)
        : compare(isRange && literal.isNumber ? unquoted(stored) : stored, literal);
    return (stored) => literals.some((literal) => outcomes.includes(order(stored, literal)));
  }

  function condition() {
    const subject = expression();
    const operator = text.take('[=!]=|[<>]=?');
    const negated = operator ? operator === '!=' : text.word('not') !== undefined;
    let holds;
    if (!operator && text.word('exists')) holds = (stored) => !isEmptyMap(stored);
    else if (!operator && text.take(String.raw`any\s*\(`)) holds = closed(filter());
    else if (!operator && text.word('matches')) {
      const regex = RE2JS.compile(text.literal());
      holds = (stored) => typeof stored === 'string' && regex.test(stored);
    } else holds = comparison(subject, operator);
    return (object) => subject.values(object).some((stored) => holds(stored, object)) !== negated;
  }

  function factor() {
    if (text.take(String.raw`not\s*\(`)) {
      const inner = closed(filter());
      return (object) => !inner(object);
    }
    const { rest } = text;
    try {
      return condition();
    } catch (error) {
      text.rest = rest;
      if (!text.take('\\(')) throw error;
      return closed(filter());
    }
  }

  function filter() {
    const terms = text.list(() => text.list(factor, `and${WORD_END}`), `or${WORD_END}`);
    return (object) => terms.some((factors) => factors.every((test) => test(object)));
  }

  return text.rest === '' ? () => true : text.end(filter());
}
