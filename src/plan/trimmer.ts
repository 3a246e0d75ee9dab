import type { Allowance } from '../aggregate/allowance.js';
import { masker } from '../mask/read-mask.js';
import type { JsonObject } from '../value/json.js';
import { pathsShown } from './inputs.js';
import type { Plan } from './plan.js';

/** Leaves of an object only what the response needs, and counts that as held. */
export function trimmer(plan: Plan, allowance: Allowance): (object: JsonObject) => JsonObject {
  const mask = masker(pathsShown(plan));
  return (object) => allowance.hold(mask(object));
}
