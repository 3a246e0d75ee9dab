import type { Filter } from '../filter/tree.js';
import type { ReferencePlan } from '../plan/plan.js';
import { printPath, type Path } from '../value/path.js';
import type { Finder } from './check.js';
import type { Hint } from './explanation.js';
import { some } from './value-checks.js';
import { formFilter } from './value-forms.js';

const KEY_FORMS = ['text', 'storedNumber', 'numberText'] as const;

const keySearch = (path: Path, form: (typeof KEY_FORMS)[number]): Filter =>
  some({ kind: 'path', path }, formFilter(form));

/** Every filter that `joinHint` may ask about the side that has this key. */
export const keySearches = (path: Path): Filter[] => KEY_FORMS.map((form) => keySearch(path, form));

/** A join compares keys exactly, so 7 never meets "7". */
export async function joinHint(
  { from, to, plan }: ReferencePlan,
  inParents: Finder,
  inChildren: Finder,
): Promise<Hint | undefined> {
  const side = (name: string, path: Path, find: Finder) => ({
    name: `${printPath(path)} of ${name}`,
    has: async (form: (typeof KEY_FORMS)[number]) => !!(await find(keySearch(path, form))),
  });
  const [parents, children] = [
    side('the parents', from, inParents),
    side(plan.kind, to, inChildren),
  ];
  for (const [numbers, texts] of [
    [parents, children],
    [children, parents],
  ] as const) {
    if ((await numbers.has('text')) || !(await numbers.has('storedNumber'))) continue;
    if (!(await texts.has('numberText')) || (await texts.has('storedNumber'))) continue;
    const message = `The join matches nothing: ${numbers.name} holds numbers, but ${texts.name} holds numbers written as text.`;
    return { reason: 'JOIN_TYPES', message, path: printPath(to) };
  }
  return undefined;
}
