import fc from 'fast-check';
import { DIGITS, level, NUMBERS, scalar, time, uuid } from './arbitrary-data.js';
import { call, expression, giving, mostlyAt, path, version } from './arbitrary-expressions.js';
import { joined, listOf, pick, weighted } from './combinators.js';

const quoted = (value, mark) =>
  mark + value.replaceAll('\\', '\\\\').replaceAll(mark, `\\${mark}`) + mark;
const spelled = (values) =>
  fc.tuple(values, pick('', '', '"', "'")).map(([value, mark]) => {
    const canBeBare = /^[^\s"',()[\]]+$/.test(value) && value !== 'null';
    return mark === '' && canBeBare ? String(value) : quoted(String(value), mark || '"');
  });
const instant = weighted(
  [3, joined(pick('date(', 'DATE( '), spelled(time), pick(')'))],
  [1, pick('now()', 'now(-24h)', 'NOW(+1ns)', 'now(-1.5w)', 'now(-166d12h)', 'now(-3000000d)')],
  [1, spelled(time)],
);
const number = weighted(
  [5, pick(...NUMBERS, ...DIGITS).map(String)],
  [1, pick('1e-07', '10E-1', '9007199254740992.5', '1.0000000000000000001', '1e999', '-0.0')],
);
const literal = weighted(
  [5, spelled(scalar)],
  [2, number],
  [2, instant],
  [1, spelled(uuid)],
  [1, pick('TRUE', 'False')],
);
const pattern = pick(
  'a',
  '^a',
  'b$',
  '(?i)A',
  '(?i)k',
  '^.$',
  'a.b',
  '(?s)a.b',
  '^$',
  '',
  '^[0-9]+$',
  'HIGH|LOW',
  '(?i)level_(high|low)',
  '.*2024-01.*',
  '^2024.*Z$',
  '\\d\\.\\d',
  '(?m)^b',
  '\\pL',
  'npm://.+@',
  '\\bb',
);

function conditionOn(paths, value) {
  const values = weighted(
    [1, value],
    [3, listOf(value, 4).map((items) => `[${items.join(', ')}]`)],
  );
  const test = weighted(
    [3, joined(pick('==', ' == ', ' != '), value)],
    [3, joined(pick(' < ', '<=', ' > ', ' >= '), value)],
    [3, joined(pick(' in ', ' contains ', ' not in ', ' NOT Contains '), values)],
    [1, joined(pick(' matches '), spelled(pattern))],
    [1, pick(' exists', ' not exists')],
  );
  return joined(paths, test);
}

const plainCondition = weighted(
  [6, conditionOn(path, literal)],
  [1, conditionOn(pick('spec.t'), instant)],
  [1, conditionOn(pick('spec.n'), number)],
  [1, conditionOn(pick('spec.level'), spelled(level))],
  [1, conditionOn(pick('uuid', 'spec.ref', 'spec.finding_tags'), spelled(uuid))],
);

const comparison = pick(' == ', ' != ', ' < ', ' <= ', ' > ', ' >= ');
const againstField = (left, right) => joined(left, comparison, call('field', right));
const computedCondition = weighted(
  [3, conditionOn(giving.number, weighted([4, number], [1, pick('1d', '-1h')]))],
  [2, conditionOn(giving.time, instant)],
  [2, conditionOn(giving.text, weighted([1, literal], [1, pick('a', 'b', '1', 'H')]))],
  [1, conditionOn(version, pick('1', 'v1.2', '1.10', '"1.2.0-rc.9"', '1.2-rc.x'))],
  [2, againstField(path, path)],
  [1, againstField(expression, expression)],
  [1, againstField(giving.time, giving.time)],
  [1, againstField(mostlyAt('spec.items.a'), mostlyAt('spec.items.b', 'spec.n'))],
);

function filterOf(leaf, depth) {
  if (depth === 0) return leaf;
  const inner = filterOf(leaf, depth - 1);
  return weighted(
    [3, leaf],
    [3, joined(inner, pick(' and ', ' or ', '\nOR '), inner)],
    [2, joined(pick('(', 'not (', 'NOT('), inner, pick(')'))],
  );
}

const onOneElement = (subject, inner) =>
  joined(subject, pick(' any (', ' any (', ' not any (', ' ANY('), filterOf(inner, 1), pick(')'));
const member = pick('a', 'a', 'b', 'b', '$', '$', 'a.b', 'lower($)', 'size(a)', 'a + b');
const ofElement = weighted(
  [4, conditionOn(member, weighted([3, pick('a', 'b', '1', '2')], [1, literal]))],
  [1, againstField(member, member)],
);
const anyCondition = onOneElement(
  weighted([5, mostlyAt('spec.items', 'spec.items', 'spec.a', 'meta.tags')], [1, expression]),
  weighted([5, ofElement], [1, onOneElement(pick('a', 'b', '$'), ofElement)]),
);

export const analysisCondition = weighted([2, computedCondition], [1, anyCondition]);
export const condition = weighted([4, plainCondition], [1, analysisCondition]);

/** The text of a valid filter. */
export const filter = filterOf(condition, 3);
