import { invalid } from '../errors.js';
import { createCatalogue } from '../kinds/catalogue.js';
import type { Catalogue, Kind } from '../kinds/kind.js';
import { resolveLimits, type Limits } from '../limits.js';
import type { PlanContext } from '../plan/context.js';
import { planQuery } from '../plan/plan-query.js';
import type { QuerySpec } from '../plan/request.js';
import type { Plan } from '../plan/plan.js';
import { scopeOf } from '../plan/scope.js';
import { readClock } from '../value/clock.js';
import { isNamespace } from '../value/namespace.js';
import { instantOf } from '../value/time.js';
import { didYouMean, shown } from '../wording.js';
import { kindNamed, kindNames, kindOfFile, kindOfFolder, type KindNames } from './kind-names.js';
import type { FilesOptions } from './options.js';
import type { KindRules } from './sources/file-rows.js';

/** What a plan calls rows of no particular kind. */
export const ANY_KIND = 'Row';

const kindsIn = (plan: Plan): string[] => [
  plan.kind,
  ...plan.references.flatMap((reference) => kindsIn(reference.plan)),
];

/** The kinds and scopes that the options give to plans over files. */
export class Planner {
  readonly kinds: Catalogue;
  readonly limits: Limits;
  readonly names: KindNames;
  /** The option `kind`, spelled as the catalogue spells it. */
  readonly kind: string | undefined;

  constructor(readonly options: FilesOptions) {
    const { kind, namespace, onWarning } = options;
    if (namespace !== undefined && !isNamespace(namespace)) {
      const rule = 'A name is segments of letters, digits, _ and -, joined by dots.';
      const message = `${shown(namespace)} is not a namespace. ${rule}`;
      throw invalid('INVALID_NAMESPACE', message, { field: 'namespace' });
    }
    this.kinds = options.kinds ?? createCatalogue();
    this.limits = resolveLimits(options.limits);
    this.names = kindNames(this.kinds);
    this.kind = kind ? (this.kinds.find(kind)?.kind ?? kindNamed(this.names, kind)) : undefined;
    if (!kind || this.kind) return;
    const hint = didYouMean(kind, new Set(this.names.values()));
    if (hint) onWarning?.(`${shown(kind)} is not a known kind.${hint}`);
    this.kind = kind;
    this.names = kindNames([...this.kinds, { kind }]);
  }

  /** A query's kinds are in the catalogue or the options, or else a file or folder is named for them. */
  query(spec: QuerySpec, files: readonly string[]): { plan: Plan; rules: KindRules } {
    const plan = planQuery(spec, this.context());
    const asked = [...new Set(kindsIn(plan))];
    const others = asked.filter((kind) => kind !== this.kind && !this.kinds.find(kind));
    const names = new Map([...this.names, ...kindNames(others.map((kind) => ({ kind })))]);
    const askedNames = new Map([...names].filter(([, kind]) => asked.includes(kind)));
    const folderKind = (file: string): string | undefined => kindOfFolder(askedNames, file);
    for (const kind of others) {
      // `get` refuses the kind, and names the nearest.
      if (!files.some((file) => (kindOfFile(names, file) ?? folderKind(file)) === kind))
        this.kinds.get(kind);
    }
    // Rows that name no kind can be taken for the root's only where the query has no other.
    const usualKind = this.kind ?? (asked.length === 1 ? plan.kind : undefined);
    const rules = { kinds: this.kinds, names, usualKind, anyKind: false };
    return { plan, rules: this.kind ? rules : { ...rules, folderKind } };
  }

  /** It allows kinds outside the catalogue. */
  context(): PlanContext {
    const { namespace, now, typePackage } = this.options;
    const factsOf = (name: string): Kind | undefined => this.kinds.find(name);
    return {
      limits: this.limits,
      now: instantOf(readClock(now)),
      typePackage,
      unpaged: true,
      maxPageSize: this.options.maxPageSize,
      kind: (kind) =>
        factsOf(kind) ?? {
          kind,
          listType: `List${kind}sResponse`,
          listPaths: ['meta.tags'],
          orders: {},
        },
      scope: (kind, traverse) =>
        namespace === undefined
          ? undefined
          : scopeOf(namespace, traverse, factsOf(kind)?.propagates ?? false),
    };
  }
}
