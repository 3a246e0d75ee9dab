import fc from 'fast-check';

export const pick = (...values) => fc.constantFrom(...values);
export const weighted = (...pairs) =>
  fc.oneof(...pairs.map(([weight, arbitrary]) => ({ weight, arbitrary })));
export const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(''));
export const listOf = (item, maxLength, minLength = 0) => fc.array(item, { minLength, maxLength });

/** An object in which each member is present `often` times in ten. */
export function some(often, members) {
  const slots = Object.entries(members).map(([key, value]) =>
    weighted([10 - often, pick([])], [often, value.map((given) => [[key, given]])]),
  );
  return fc.tuple(...slots).map((entries) => Object.fromEntries(entries.flat()));
}

export const merged = (...parts) =>
  fc.tuple(...parts).map((objects) => objects.reduce((all, part) => ({ ...all, ...part })));
