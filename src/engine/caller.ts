// Checks the option `caller`. What a checked caller may do is decided in `access.ts`.
import { BoundedMap } from '../bounded-map.js';
import { invalid } from '../errors.js';
import type { Filter } from '../filter/tree.js';
import { isNeverHidden } from '../kinds/kind.js';
import type { Limits } from '../limits.js';
import { Fields } from '../plan/fields.js';
import { guardAt } from '../plan/plan-filter.js';
import type { NamespaceRange } from '../value/namespace.js';
import { parsePath, type Path } from '../value/path.js';
import type { CallerOptions } from './api.js';
import { checkNamespace } from './names.js';

export interface CheckedReach extends NamespaceRange {
  readonly kinds?: readonly string[] | undefined;
  readonly readOnly: boolean;
  readonly filter?: Filter | undefined;
  readonly hide: readonly Path[];
}

const REACH = ['namespace', 'descendants', 'kinds', 'readOnly', 'filter', 'hide'] as const;

const KEPT_RULES = 256;
const LONGEST_KEPT_RULE = 1024;
const parsedRules = new WeakMap<Limits, Map<unknown, Filter>>();

/** A caller brings the same rule with every request, so recent ones are not parsed again. */
function ruleAt(given: Fields<'filter'>, limits: Limits): Filter {
  const text = given.raw('filter');
  if (!parsedRules.has(limits)) parsedRules.set(limits, new BoundedMap(KEPT_RULES));
  const parsed = parsedRules.get(limits)!;
  const rule = parsed.get(text) ?? guardAt(given, 'filter', limits);
  if (typeof text === 'string' && text.length <= LONGEST_KEPT_RULE) parsed.set(text, rule);
  return rule;
}

// Checked strictly: a mistyped member would otherwise grant more than was meant.
function checkReach(reach: unknown, at: number, limits: Limits): CheckedReach {
  const given = new Fields(reach, REACH, `caller.reach[${at}]`, false);
  // An empty text or `null` is not absent here, since absent means everything.
  const { kinds, filter, hide = [] } = (reach ?? {}) as Record<string, unknown>;
  if (kinds !== undefined && !Array.isArray(kinds)) throw given.wrong('kinds', 'a list of kinds');
  const isText = (path: unknown): boolean => typeof path === 'string';
  if (!Array.isArray(hide) || !hide.every(isText)) throw given.wrong('hide', 'a list of paths');
  const paths = hide.map((path: string) => parsePath(path, given.field('hide')));
  if (paths.some(isNeverHidden)) {
    throw given.wrong(
      'hide',
      'paths other than uuid, tenant_meta, propagate and the whole of meta',
    );
  }
  return {
    namespace: checkNamespace(given.raw('namespace'), given.field('namespace')),
    descendants: given.flag('descendants') ?? false,
    kinds: kinds?.slice(),
    readOnly: given.flag('readOnly') ?? false,
    filter: filter === undefined ? undefined : ruleAt(given, limits),
    hide: paths,
  };
}

interface CheckedCaller {
  readonly author: string;
  readonly reach: readonly CheckedReach[] | undefined;
}

/** Gives nothing where the options name no caller. */
export function checkCaller(
  options: CallerOptions | undefined,
  limits: Limits,
): CheckedCaller | undefined {
  if (options === undefined) return undefined;
  // A caller passed in place of `{ caller }` must not be mistaken for having no caller.
  new Fields(options, ['caller'], '', false);
  const caller = options?.caller;
  if (caller === undefined) return undefined;
  const given = new Fields(caller, ['name', 'source', 'reach'], 'caller', false);
  const [name, source] = [given.text('name'), given.text('source')];
  if (!name || !source) throw given.wrong(name ? 'source' : 'name', 'text that is not empty');
  const { reach } = caller;
  if (reach !== undefined && !Array.isArray(reach)) {
    throw invalid('INVALID_PARAMETER', 'caller.reach must be a list.', { field: 'caller.reach' });
  }
  return {
    author: `${name}@${source}`,
    reach: reach?.map((entry, at) => checkReach(entry, at, limits)),
  };
}
