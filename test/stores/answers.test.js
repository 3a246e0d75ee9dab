import { describe, test } from 'vitest';
import { testCases } from '../support/cases.js';
import { compareWithNaive } from '../support/compare.js';
import { DISK_STORES, freshPath } from './support.js';

describe.each(DISK_STORES)('%s', (_, store) => {
  let path;
  const reopen = () => store(path, { flush: false });
  function storage() {
    path = freshPath();
    return reopen();
  }

  testCases(storage);

  test.each([
    ['few rows', { runs: 12 }],
    ['enough rows to save chunks', { runs: 6, extraRows: 200 }],
    ['columns that are evicted at once', { runs: 4, extraRows: 200, limits: { columnBytes: 0 } }],
  ])('random queries between writes and reopenings: %s', (_, options) =>
    compareWithNaive({ storage, reopen, ...options }),
  );
});
