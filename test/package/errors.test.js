// The built package, loaded in both module formats by one program.
import { createRequire } from 'node:module';
import { TrommelError } from 'trommel';
import { expect, onTestFinished, test } from 'vitest';

const built = (name) => createRequire(import.meta.url)(`../../dist/${name}`);

test('the CommonJS entry points share one class', async () => {
  const shared = built('index.cjs').TrommelError;
  expect(built('filter.cjs').TrommelError).toBe(shared);
  expect(built('adapter.cjs').storeClosed().constructor).toBe(shared);
  const engine = await built('index.cjs').createEngine();
  onTestFinished(() => engine.close());
  const refusal = await built('http.cjs')
    .createKey(engine, { namespace: '' })
    .catch((error) => error);
  expect(refusal.constructor).toBe(shared);
});

test("the two formats recognise each other's errors", () => {
  const [esm, cjs] = ['index.js', 'index.cjs'].map((name) => built(name).TrommelError);
  expect(esm).not.toBe(cjs);
  expect([new esm(3, 'A', '') instanceof cjs, new cjs(3, 'A', '') instanceof esm]).toEqual([
    true,
    true,
  ]);
});

test('an error is not an instance of an unrelated subclass', () => {
  class Mine extends TrommelError {}
  class Other extends TrommelError {}
  const classesOf = (error) => [TrommelError, Mine, Other].filter((type) => error instanceof type);
  expect(classesOf(new TrommelError(3, 'A', ''))).toEqual([TrommelError]);
  expect(classesOf(new Mine(3, 'A', ''))).toEqual([TrommelError, Mine]);
  expect(classesOf(new Error())).toEqual([]);
});
