import { invalid, wrongOption } from '../errors.js';
import { didYouMean, shown } from '../wording.js';
import { BUILT_IN } from './built-in.js';
import { completeKind } from './complete-kind.js';
import type { Catalogue, Kind, KindDefinition } from './kind.js';
import { wholeSchema } from './whole-schema.js';

let builtIn: readonly Kind[] | undefined;

export const isBuiltIn = (kind: Kind): boolean => builtIn?.includes(kind) ?? false;

function refuseRepeats(kinds: readonly Kind[], member: 'kind' | 'path'): void {
  const names = kinds.map((kind) => kind[member]);
  const repeated = names.find((name, at) => names.indexOf(name) !== at);
  if (repeated === undefined) return;
  const message = `Two kinds have the ${member === 'kind' ? 'name' : 'path'} ${shown(repeated)}.`;
  throw invalid('INVALID_KIND', message, { field: 'kinds' });
}

/** The built-in kinds, unless left out, with an embedder's own added or put in their place. */
export function createCatalogue(
  definitions: readonly KindDefinition[] = [],
  withBuiltIn = true,
): Catalogue {
  if (!Array.isArray(definitions)) {
    const message = `kinds must be a list, not ${shown(definitions)}.`;
    throw wrongOption('kinds', message);
  }
  const added = definitions.map((definition, at) => completeKind(definition, `kinds[${at}]`));
  refuseRepeats(added, 'kind');
  const usual = withBuiltIn ? (builtIn ??= BUILT_IN.map((row) => completeKind(row, ''))) : [];
  const kinds = new Map([...usual, ...added].map((kind) => [kind.kind, kind]));
  refuseRepeats([...kinds.values()], 'path');

  function get(name: string): Kind {
    const kind = kinds.get(name);
    if (kind) return kind;
    const meant = [...kinds.values()].find(({ path }) => path === name)?.kind ?? name;
    const hint = typeof meant === 'string' ? didYouMean(meant, kinds.keys()) : '';
    throw invalid('UNKNOWN_KIND', `There is no kind ${shown(name)}.${hint}`, { field: 'kind' });
  }

  return {
    [Symbol.iterator]: () => kinds.values(),
    find: (name) => kinds.get(name),
    get,
    schemaOf: (name) => wholeSchema(get(name)),
  };
}
