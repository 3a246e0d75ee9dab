import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeyMap } from '../../adapters/memory/key-map.ts';
import { runs } from '../support/runs.js';

const step = fc.tuple(fc.constantFrom('next', 'next', 'bulk', 'set', 'delete', 'list'), fc.nat(40));

test('a key map holds what a Map does', () => {
  const property = fc.property(fc.array(step, { size: 'large' }), (steps) => {
    const [map, model] = [new KeyMap(), new Map()];
    const keyOf = (number) => String(number).padStart(3, '0');
    const held = () => {
      const [keys, values] = map.entries();
      return keys.map((key, i) => [key, values[i]]).sort();
    };
    let next = 0;
    for (const [value, [action, number]] of steps.entries()) {
      const key = keyOf(action === 'next' ? next++ : number);
      if (action === 'list') expect(held()).toEqual([...model].sort());
      else if (action === 'delete') for (const each of [map, model]) each.delete(key);
      else for (const each of [map, model]) each.set(key, value, action !== 'set');
      expect(map.size).toBe(model.size);
    }
    for (let n = 0; n < 120; n++) expect(map.get(keyOf(n))).toBe(model.get(keyOf(n)));
    expect(held()).toEqual([...model].sort());
  });
  fc.assert(property, runs(200));
});
