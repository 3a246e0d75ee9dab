import { describe, expect, test } from 'vitest';
import { CASES, CASES_NOW, testCases, withoutTypes } from '../support/cases.js';
import { naiveQuery } from '../support/naive.js';

describe('the engine', () => testCases());

describe('the naive evaluation', () => {
  test.each(CASES.filter(({ response }) => response))(
    '$name',
    ({ namespace, data, spec, response }) => {
      expect(withoutTypes(naiveQuery(spec, { data, namespace, now: CASES_NOW }))).toEqual(response);
    },
  );
});
