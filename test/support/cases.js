import { readFileSync } from 'node:fs';
import { createEngine } from 'trommel';
import { expect, test } from 'vitest';

export const CASES_NOW = '2025-01-01T00:00:00Z';

const withHome = (row) => ({ tenant_meta: { namespace: 'acme' }, ...row });

/**
 * Small queries with model-labelled answers: `{ name, namespace, data, spec }`, and the `response`
 * without any `@type` or else the error's `code`. The file leaves out the namespace where it is `acme`.
 */
export const CASES = readFileSync(new URL('../query/cases.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => {
    const { data, ...rest } = JSON.parse(line);
    const kinds = Object.entries(data).map(([kind, rows]) => [kind, rows.map(withHome)]);
    return { namespace: 'acme', ...rest, data: Object.fromEntries(kinds) };
  });

export const withoutTypes = (response) =>
  JSON.parse(JSON.stringify(response, (key, value) => (key === '@type' ? undefined : value)));

/** Declares a test for each case. `storage()` gives a new, empty store; without it one is in memory. */
export function testCases(storage) {
  test.each(CASES)('$name', async ({ namespace, data, spec, response, code }) => {
    const engine = await createEngine({
      storage: await storage?.(),
      now: () => new Date(CASES_NOW),
    });
    try {
      for (const [kind, rows] of Object.entries(data)) await engine.load(kind, rows);
      const answer = engine.namespace(namespace).query(spec);
      if (code) await expect(answer).rejects.toMatchObject({ name: 'TrommelError', code });
      else expect(withoutTypes(await answer)).toEqual(response);
    } finally {
      await engine.close();
    }
  });
}
