import { Code, TrommelError } from '../errors.js';
import { predicateOf } from '../filter/predicate.js';
import { asPattern } from '../filter/print.js';
import { allOf, anyOf, equals, EVERYTHING, type Filter } from '../filter/tree.js';
import type { Kind } from '../kinds/kind.js';
import { scopeOf, type Scope } from '../plan/scope.js';
import type { JsonObject } from '../value/json.js';
import { ancestorsOf, inRange, type NamespaceRange } from '../value/namespace.js';
import type { Path } from '../value/path.js';
import { instantOf } from '../value/time.js';
import type { CallerOptions, Engine } from './api.js';
import { checkCaller, type CheckedReach } from './caller.js';

/** Writing these hands out rights, which an entry with a rule must not do. */
const GRANTING = ['APIKey', 'AuthorizationPolicy'];

const hasRule = ({ filter, hide }: CheckedReach): boolean =>
  filter !== undefined || hide.length > 0;

const NAMESPACE: Path = ['tenant_meta', 'namespace'];

function isAmong(path: Path, texts: readonly string[]): Filter {
  const values = texts.map((text) => ({ kind: 'quoted', text }) as const);
  return { kind: 'member', path, operator: 'in', negated: false, values };
}

const isIn = (namespace: string): Filter => ({
  kind: 'matches',
  path: NAMESPACE,
  pattern: `^${asPattern(namespace)}(?:\\.|$)`,
});

/** Holds for the objects in an entry's namespaces, and for those that propagate into them. */
function placedIn({ namespace, descendants }: NamespaceRange, kind: Kind): Filter {
  const own = descendants ? isIn(namespace) : isAmong(NAMESPACE, [namespace]);
  if (!kind.propagates) return own;
  const propagates = equals(['propagate'], { kind: 'bare', text: 'true' });
  return anyOf([own, allOf([isAmong(NAMESPACE, ancestorsOf(namespace)), propagates])]);
}

function overlap(a: NamespaceRange, b: NamespaceRange): NamespaceRange[] {
  const namespace = a.namespace.length > b.namespace.length ? a.namespace : b.namespace;
  if (!inRange(namespace, a) || !inRange(namespace, b)) return [];
  return [{ namespace, descendants: a.descendants && b.descendants }];
}

export function denied(what: string): TrommelError {
  const message = `The caller may not ${what}.`;
  return new TrommelError(Code.PERMISSION_DENIED, 'OUT_OF_REACH', message);
}

/** What one caller may read and write. */
export class Access {
  static readonly UNLIMITED = new Access(undefined, undefined);

  static of(
    options: CallerOptions | undefined,
    { limits, kinds }: Pick<Engine, 'limits' | 'kinds'>,
  ): Access {
    const caller = checkCaller(options, limits);
    // A rule for a mistyped kind would hide nothing.
    for (const entry of caller?.reach ?? [])
      if (hasRule(entry)) entry.kinds?.forEach((name) => kinds.get(name));
    return caller ? new Access(caller.author, caller.reach) : Access.UNLIMITED;
  }

  private constructor(
    /** What `created_by` and `updated_by` record. */
    readonly author: string | undefined,
    private readonly grants: readonly CheckedReach[] | undefined,
  ) {}

  get limited(): boolean {
    return this.grants !== undefined;
  }

  #entries(kind: Kind, action: 'read' | 'write'): CheckedReach[] {
    const entries = (this.grants ?? []).filter(({ kinds }) => kinds?.includes(kind.kind) ?? true);
    if (action === 'write') {
      return entries.filter(
        (entry) => !entry.readOnly && !(hasRule(entry) && GRANTING.includes(kind.kind)),
      );
    }
    if (kind.publicIn === undefined) return entries;
    return [...entries, { namespace: kind.publicIn, descendants: false, readOnly: true, hide: [] }];
  }

  #ranges(kind: Kind, action: 'read' | 'write'): NamespaceRange[] {
    return this.#entries(kind, action).map(({ namespace, descendants }) => ({
      namespace,
      descendants,
    }));
  }

  /** The paths that the caller cannot read, write or test. */
  hidden(kind: Kind): Path[] {
    return this.#entries(kind, 'read').flatMap(({ hide }) => hide);
  }

  /** Whether one entry allows the action on all of some states of an object of `namespace`. */
  passes(
    action: 'read' | 'write',
    kind: Kind,
    namespace: string,
    states: readonly JsonObject[],
    now: () => Date,
  ): boolean {
    if (!this.grants) return true;
    const allows = ({ filter }: CheckedReach): boolean =>
      !filter || states.every(predicateOf(filter, instantOf(now())));
    return this.#entries(kind, action).some((entry) => inRange(namespace, entry) && allows(entry));
  }

  /** What an object in the caller's scope must also pass to be read, if anything. */
  rowRule(kind: Kind): Filter | undefined {
    if (!this.grants) return undefined;
    const entries = this.#entries(kind, 'read');
    const rules = kind.kind === 'Namespace' ? [this.#reachedNamespaces(kind)] : [];
    if (entries.length === 1 && entries[0]!.filter) rules.push(entries[0]!.filter);
    else if (entries.some(({ filter }) => filter)) {
      rules.push(
        anyOf(entries.map((entry) => allOf([placedIn(entry, kind), entry.filter ?? EVERYTHING]))),
      );
    }
    return rules.length > 0 ? allOf(rules) : undefined;
  }

  allows(action: 'read' | 'write', kind: Kind, namespace: string): boolean {
    return !this.grants || this.#ranges(kind, action).some((range) => inRange(namespace, range));
  }

  check(action: 'read' | 'write', kind: Kind, namespace: string): void {
    if (!this.allows(action, kind, namespace))
      throw denied(`${action} ${kind.kind} in "${namespace}"`);
  }

  /** Refuses a caller who may not write every kind in `namespace` and everywhere below it. */
  checkSubtree(namespace: string): void {
    const whole = (grant: CheckedReach): boolean =>
      grant.descendants &&
      !grant.kinds &&
      !grant.readOnly &&
      !hasRule(grant) &&
      inRange(namespace, grant);
    if (this.grants?.some(whole) ?? true) return;
    throw denied(`write everything in and below "${namespace}"`);
  }

  /** The part of a list's scope that the caller reaches. Without a namespace, their whole reach. */
  scope(kind: Kind, namespace: string | undefined, traverse: boolean): Scope | undefined {
    if (!this.grants) {
      return namespace === undefined ? undefined : scopeOf(namespace, traverse, kind.propagates);
    }
    const reached = this.#ranges(kind, 'read');
    const asked = namespace === undefined ? undefined : { namespace, descendants: traverse };
    const ranges = asked ? reached.flatMap((range) => overlap(range, asked)) : reached;
    const heirs = ranges.filter((range) => !asked || range.namespace === namespace);
    const above = kind.propagates ? heirs.flatMap((range) => ancestorsOf(range.namespace)) : [];
    const only = kind.kind === 'Namespace' && { only: this.#reachedNamespaces(kind) };
    return { ranges, inherited: [...new Set(above)], ...only };
  }

  /** A Namespace record is stored in its parent. This filter keeps those of namespaces within reach. */
  #reachedNamespaces(kind: Kind): Filter {
    const ranges = this.#ranges(kind, 'read');
    const named = isAmong(
      ['spec', 'full_name'],
      ranges.map(({ namespace }) => namespace),
    );
    const below = ranges
      .filter((range) => range.descendants)
      .map(({ namespace }) => isIn(namespace));
    return anyOf([named, ...below]);
  }
}
