import type { Allowance } from '../aggregate/allowance.js';
import { masker } from '../mask/read-mask.js';
import type { JsonObject } from '../value/json.js';
import { pathsShown } from './inputs.js';
import type { Plan } from './plan.js';

/** Cuts an object down to what the response needs, and charges its size to the allowance. */
export function trimmer(plan: Plan, allowance: Allowance): (object: JsonObject) => JsonObject {
  const mask = masker(pathsShown(plan));
  return (object) => allowance.hold(mask(object));
}
