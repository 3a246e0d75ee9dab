import type { Placement } from '../../src/plan/executor.js';
import type { Plan } from '../../src/plan/plan.js';
import { shown } from '../../src/wording.js';

/** Says that MongoDB cannot give some part of an answer exactly. The message is the reason. */
export class NotPushable extends Error {}

export const COMPUTED = 'Expressions are evaluated outside MongoDB.';

/** Why a plan was finished in the process, and whether MongoDB had selected just its matches. */
export interface Finish {
  readonly reason: string;
  readonly selected: boolean;
}

function partsOf({ count, grouping, summary, page }: Plan): string[] {
  const groups = grouping?.by === 'time' ? 'time buckets' : 'groups';
  const parts = { count, [groups]: grouping, summary, sort: page?.sort.length, page };
  return Object.keys(parts).filter((part) => parts[part]);
}

type Finishes = ReadonlyMap<Plan, Finish>;

const placed = (part: string, finish?: Finish): Placement =>
  finish ? { part, where: 'process', reason: finish.reason } : { part, where: 'database' };

/** A plan that is finished as a stream also applies its `keep` references there. */
function referencesOf(plan: Plan, finishes: Finishes, above: string): Placement[] {
  return plan.references.flatMap(({ key, keep, plan: child }) => {
    const part = `reference ${shown(key)}${above}`;
    const own = finishes.get(plan);
    const finish = finishes.get(child) ?? (keep && own && !own.selected ? own : undefined);
    return [placed(part, finish), ...referencesOf(child, finishes, ` of ${part}`)];
  });
}

/** Where each part of a plan ran. */
export function placementsOf(plan: Plan, finishes: Finishes): Placement[] {
  const finish = finishes.get(plan);
  const rest = finish && !finish.selected ? ['rest of the filter'] : [];
  return [
    placed('scope'),
    placed('filter'),
    ...[...rest, ...partsOf(plan)].map((part) => placed(part, finish)),
    ...(plan.ranking
      ? [placed('sort', { reason: 'It sorts parents by their children.', selected: true })]
      : []),
    ...referencesOf(plan, finishes, ''),
  ];
}
