import { expect, test } from 'vitest';
import { rangeIn, withRange } from '../../src/explorer/filter-edits.js';

test.each([
  ['t >= date(2025-01-01) and t < date(2025-01-02)', '01T00:00:00Z', '02T00:00:00Z'],
  ['t > date(2025-01-01) and t <= date(2025-01-02)', '01T00:00:00.001Z', '02T00:00:00.001Z'],
])('the range of %s is written back without widening it', (filter, from, to) => {
  expect(withRange(filter, 't', rangeIn(filter, 't'))).toBe(
    `t >= date(2025-01-${from}) and t < date(2025-01-${to})`,
  );
});
