import { test } from 'vitest';
import { compareWithNaive } from '../support/compare.js';

test('the executor equals the naive evaluation, between random writes', () =>
  compareWithNaive({ runs: 80 }));

test('also when no column may stay cached', () =>
  compareWithNaive({ runs: 15, limits: { columnBytes: 0 } }));

test('also on enough rows to fill pages and use indexes', () =>
  compareWithNaive({ runs: 6, extraRows: 700, shrink: false }));
