import type { Placement } from '../../src/plan/executor.js';
import type { Plan } from '../../src/plan/plan.js';

/** Says that MongoDB cannot give some part of an answer exactly. The message is the reason. */
export class NotPushable extends Error {}

/** Why a plan was finished in the process, and whether MongoDB had selected just its matches. */
export interface Finish {
  readonly reason: string;
  readonly selected: boolean;
}

function partsOf({ count, grouping, page }: Plan): string[] {
  if (page) return page.sort.length > 0 ? ['sort', 'page'] : ['page'];
  const groups = grouping?.by === 'time' ? 'time buckets' : 'groups';
  return [...(count ? ['count'] : []), ...(grouping ? [groups] : [])];
}

/** Where each part of a plan ran. */
export function placementsOf(plan: Plan, finish: Finish | undefined): Placement[] {
  const inDatabase = (part: string): Placement => ({ part, where: 'database' });
  const selection = ['scope', 'filter'].map(inDatabase);
  if (!finish) return [...selection, ...partsOf(plan).map(inDatabase)];
  const rest = finish.selected ? partsOf(plan) : ['rest of the filter', ...partsOf(plan)];
  const inProcess = (part: string, i: number): Placement =>
    i === 0 ? { part, where: 'process', reason: finish.reason } : { part, where: 'process' };
  return [...selection, ...rest.map(inProcess)];
}
