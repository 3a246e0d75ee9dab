import { key } from './arbitrary-data.js';
import { joined, listOf, pick, weighted } from './combinators.js';

const segment = key.map((name) => (/^[\w$é]+$/.test(name) ? `.${name}` : `."${name}"`));
export const path = weighted(
  [6, pick('spec.a', 'spec.b', 'spec.n', 'spec.t', 'spec.level', 'spec.finding_tags', 'spec.ref')],
  [
    4,
    joined(
      pick('spec.a', 'spec.a', 'spec.b'),
      listOf(segment, 2, 1).map((keys) => keys.join('')),
    ),
  ],
  [
    2,
    pick(
      'uuid',
      'meta.tags',
      'meta.parent_uuid',
      'tenant_meta.namespace',
      'spec',
      'meta.annotations.x.y',
      'meta.annotations."x.y"',
      'spec."level"',
      'propagate',
      'missing',
      'spec.items.a',
      'spec.items.b',
      'spec.level.length',
      'toString',
    ),
  ],
);

/** A path that is likely to reach what a function reads. */
export const mostlyAt = (...usual) => weighted([4, pick(...usual)], [1, path]);

/** A call. Each of `rest` has its own comma, so that it can be left out. */
export const call = (name, first, ...rest) => joined(pick(`${name}(`), first, ...rest, pick(')'));
const option = (...texts) => pick(...texts.map((text) => text && `, ${text}`));
const zone = option('', '', 'Europe/Berlin', '"America/New_York"', 'Asia/Kathmandu', 'UTC');
const UNITS = 'year quarter month week isoweek day hour minute second 15m 36h 2w'.split(' ');

export const version = call('version', mostlyAt('spec.w', 'spec.n'));

/** Expressions by what they mostly give. Each may hold those of `inner`. */
function expressionsOver(inner) {
  const amount = weighted([2, inner.number], [1, pick('2', '0', '-1.5', '0.1', '1d', '1h30m')]);
  const moment = weighted([4, inner.time], [1, pick('now()', 'now(-1d)', 'date(2024-01-01)')]);
  const arithmetic = (left, operators, right) =>
    weighted(
      [1, joined(left, pick(...operators), right)],
      [1, joined(pick('('), left, pick(...operators), right, pick(')'))],
    );
  return {
    number: weighted(
      [2, inner.number],
      [3, arithmetic(inner.number, [' + ', ' - ', ' * ', ' / '], amount)],
      [1, arithmetic(moment, [' - '], inner.time)],
      [1, call('number', inner.text)],
      [1, call('size', weighted([1, path], [1, inner.text]))],
      [1, call('coalesce', inner.number, pick(', '), amount)],
      [1, call('bin', mostlyAt('spec.n'), option('1', '2', '10', '0.5', '0.1'))],
      [
        1,
        call('part', inner.time, option(...'year month day hour minute weekday'.split(' ')), zone),
      ],
    ),
    time: weighted(
      [2, inner.time],
      [3, call('bucket', inner.time, option(...UNITS), zone)],
      [1, arithmetic(inner.time, [' + ', ' - '], amount)],
      [1, call('time', mostlyAt('spec.n'), option('s', 'ms', 'us', 'ns'))],
      [1, call('time', mostlyAt('spec.w', 'spec.t'), option('dmy', 'mdy', 'ymd'), zone)],
    ),
    text: weighted(
      [1, inner.text],
      [2, call('lower', inner.text)],
      [2, call('split', inner.text, option('","', '"."', '_'))],
      [2, call('extract', inner.text, option('"\\d+"', '"_(H|L)"', '"(x)?[ab]"', '"^.?"'))],
      [2, call('coalesce', path, pick(', '), inner.text)],
    ),
  };
}

const shallow = expressionsOver({
  number: mostlyAt('spec.n'),
  time: mostlyAt('spec.t'),
  text: mostlyAt('spec.w', 'spec.level', 'spec.finding_tags'),
});
export const giving = expressionsOver(shallow);

/** The text of a valid expression, which is now and then a plain path. */
export const expression = weighted(
  [3, giving.number],
  [2, giving.time],
  [2, giving.text],
  [1, version],
);
