import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { compileFilter, parseFilter, printFilter } from 'trommel/filter';
import { expect, test, vi } from 'vitest';
import * as any from '../support/arbitraries.js';
import { FILTER_RULES } from '../support/filter-rules.js';
import { naiveFilter } from '../support/naive-filter.js';
import { timeOf } from '../support/naive-values.js';
import { refusalOf } from '../support/refusal.js';
import { runs } from '../support/runs.js';

const now = new Date(any.NOW);

test.each(FILTER_RULES)('%s', (text, holds, fails) => {
  const matches = compileFilter(text, { now });
  expect([...holds, ...fails].filter((v) => matches({ v }))).toEqual(holds);
});

test('equals the naive evaluation', () => {
  const property = fc.property(
    fc.array(any.filter, { minLength: 10 }),
    any.objects,
    (texts, rows) => {
      for (const text of texts) {
        expect(rows.map(compileFilter(text, { now })), text).toEqual(
          rows.map(naiveFilter(text, timeOf(any.NOW))),
        );
      }
    },
  );
  fc.assert(property, runs(200));
});

test('takes any value as a row', () => {
  const rows = [
    null,
    undefined,
    1,
    'a',
    [{ a: 1 }],
    { a: 1 },
    Object.assign(Object.create(null), { a: 1 }),
  ];
  expect(rows.map(compileFilter('a == 1'))).toEqual([false, false, false, false, true, true, true]);
  expect(rows.every(compileFilter(' '))).toBe(true);
});

test('sees no inherited property', () => {
  const rows = [
    Object.create({ a: { b: 1 } }),
    { a: Object.create({ b: [1] }) },
    { a: [Object.create({ b: 1 })] },
  ];
  expect(rows.filter(compileFilter('a.b == 1'))).toEqual([]);
  expect(rows.filter(compileFilter('a.b != 1'))).toEqual(rows);
});

test('reads the clock once', () => {
  const clock = vi.fn(() => now);
  const matches = compileFilter('t <= now() and t >= now()', { now: clock });
  expect([{ t: any.NOW }, { t: '2024-01-01' }].map(matches)).toEqual([true, false]);
  expect(clock).toHaveBeenCalledTimes(1);
  expect(compileFilter('t > now(-1h) and t < now(1h)')({ t: new Date().toISOString() })).toBe(true);
});

test.each([new Date(NaN), '2024-01-01', () => 5])('refuses the clock %o', (clock) => {
  expect(refusalOf(() => compileFilter('a exists', { now: clock })).field).toBe('now');
});

test('takes a tree, also one that a program put together', () => {
  const [never, always] = ['or', 'and'].map((kind) => ({ kind, operands: [] }));
  const either = { kind: 'or', operands: [never, parseFilter('a == 1 or a == 2')] };
  const tree = { kind: 'and', operands: [always, either, { kind: 'not', operand: never }] };
  for (const form of [tree, printFilter(tree)]) {
    expect([{ a: 2 }, { a: 3 }].map(compileFilter(form))).toEqual([true, false]);
  }
  expect(refusalOf(() => compileFilter({ a: 1 })).code).toBe(3);
});

test('keeps to the limits given', () => {
  expect(refusalOf(() => compileFilter('a in [1, 2]', { limits: { listValues: 1 } })).reason).toBe(
    'LIMIT_EXCEEDED',
  );
});

test('the built entry works where code generation is forbidden', () => {
  const program = `import { compileFilter, filter } from 'trommel/filter';
    console.log(compileFilter(filter\`a matches \${'x.*[0-9]'} and b > 1\`)({ a: 'xy1', b: 2 }));`;
  const flags = ['--disallow-code-generation-from-strings', '--input-type=module', '-e', program];
  expect(execFileSync(process.execPath, flags, { encoding: 'utf8', env: { NO_COLOR: '1' } })).toBe(
    'true\n',
  );
});

test('a mistyped option is refused, for a text and for a tree', () => {
  const [tree] = ['t < now()'].map(parseFilter);
  for (const [call, field] of [
    [() => compileFilter('t < now()', { nwo: now }), 'nwo'],
    [() => compileFilter(tree, { nwo: now }), 'nwo'],
    [() => parseFilter('t < now()', { limit: { listValues: 1 } }), 'limit'],
  ]) {
    expect(refusalOf(call)).toMatchObject({ reason: 'INVALID_OPTION', field });
  }
});
