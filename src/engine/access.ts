import { Code, invalid, TrommelError } from '../errors.js';
import { asPattern } from '../filter/print.js';
import { EVERYTHING, type Filter } from '../filter/tree.js';
import type { Kind } from '../kinds/kind.js';
import { Fields } from '../plan/fields.js';
import { scopeOf, type Scope } from '../plan/scope.js';
import { ancestorsOf, inRange, type NamespaceRange } from '../value/namespace.js';
import type { CallerOptions, Reach } from './api.js';
import { checkNamespace } from './names.js';

interface CheckedReach extends NamespaceRange {
  readonly kinds: readonly string[] | undefined;
  readonly readOnly: boolean;
}

const REACH = ['namespace', 'descendants', 'kinds', 'readOnly'] as const;

// Checked strictly: a mistyped `readOnly` or `kinds` would otherwise grant more than was meant.
function checkReach(reach: unknown, at: number): CheckedReach {
  const given = new Fields(reach, REACH, `caller.reach[${at}]`, false);
  // An empty text or `null` is not absent here, since absent means every kind.
  const kinds: unknown = (reach as Reach | undefined)?.kinds;
  if (kinds !== undefined && !Array.isArray(kinds)) throw given.wrong('kinds', 'a list of kinds');
  return {
    namespace: checkNamespace(given.raw('namespace'), given.field('namespace')),
    descendants: given.flag('descendants') ?? false,
    kinds: kinds?.slice(),
    readOnly: given.flag('readOnly') ?? false,
  };
}

function overlap(a: NamespaceRange, b: NamespaceRange): NamespaceRange[] {
  const namespace = a.namespace.length > b.namespace.length ? a.namespace : b.namespace;
  if (!inRange(namespace, a) || !inRange(namespace, b)) return [];
  return [{ namespace, descendants: a.descendants && b.descendants }];
}

function denied(what: string): TrommelError {
  const message = `The caller may not ${what}.`;
  return new TrommelError(Code.PERMISSION_DENIED, 'OUT_OF_REACH', message);
}

/** What one caller may read and write. */
export class Access {
  static readonly UNLIMITED = new Access(undefined, undefined);

  static of(options: CallerOptions | undefined): Access {
    if (options === undefined) return Access.UNLIMITED;
    // A caller passed in place of `{ caller }` must not be mistaken for having no caller.
    new Fields(options, ['caller'], '', false);
    const caller = options?.caller;
    if (caller === undefined) return Access.UNLIMITED;
    const given = new Fields(caller, ['name', 'source', 'reach'], 'caller', false);
    const [name, source] = [given.text('name'), given.text('source')];
    if (!name || !source) throw given.wrong(name ? 'source' : 'name', 'text that is not empty');
    const { reach } = caller;
    if (reach !== undefined && !Array.isArray(reach)) {
      throw invalid('INVALID_PARAMETER', 'caller.reach must be a list.', { field: 'caller.reach' });
    }
    return new Access(`${name}@${source}`, reach?.map(checkReach));
  }

  private constructor(
    /** What `created_by` and `updated_by` record. */
    readonly author: string | undefined,
    private readonly grants: readonly CheckedReach[] | undefined,
  ) {}

  get limited(): boolean {
    return this.grants !== undefined;
  }

  #ranges(kind: Kind, action: 'read' | 'write'): NamespaceRange[] {
    const ranges = (this.grants ?? [])
      .filter(({ kinds }) => kinds?.includes(kind.kind) ?? true)
      .filter(({ readOnly }) => action === 'read' || !readOnly)
      .map(({ namespace, descendants }) => ({ namespace, descendants }));
    if (action === 'read' && kind.publicIn !== undefined) {
      ranges.push({ namespace: kind.publicIn, descendants: false });
    }
    return ranges;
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
      grant.descendants && !grant.kinds && !grant.readOnly && inRange(namespace, grant);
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
    return { ranges, inherited: [...new Set(above)] };
  }

  /** A Namespace record is stored in its parent. This filter keeps those of namespaces within reach. */
  reachedNamespaces(kind: Kind): Filter {
    if (!this.grants) return EVERYTHING;
    const ranges = this.#ranges(kind, 'read');
    const values = ranges.map(({ namespace }) => ({ kind: 'quoted', text: namespace }) as const);
    const named: Filter = {
      kind: 'member',
      path: ['spec', 'full_name'],
      operator: 'in',
      negated: false,
      values,
    };
    const below = ranges
      .filter((range) => range.descendants)
      .map(({ namespace }): Filter => {
        const pattern = `^${asPattern(namespace)}(?:\\.|$)`;
        return { kind: 'matches', path: ['tenant_meta', 'namespace'], pattern };
      });
    return { kind: 'or', operands: [named, ...below] };
  }
}
