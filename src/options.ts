import { wrongOption } from './errors.js';
import { didYouMean, shown } from './wording.js';

/** Refuses options that are no object, or that have a member which is not one of `names`. */
export function checkOptionNames(options: unknown, names: readonly string[]): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options)) {
    throw wrongOption('options', `The options must be an object, not ${shown(options)}.`);
  }
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown === undefined) return;
  throw wrongOption(unknown, `There is no option ${shown(unknown)}.${didYouMean(unknown, names)}`);
}

/** Whether a value will do, and what to call the values that will. */
type Rule = readonly [holds: (value: unknown) => boolean, expected: string];

export type OptionRules<Options> = Record<keyof Options, Rule>;

export const TEXT: Rule = [(value: unknown): boolean => typeof value === 'string', 'text'];
export const FLAG: Rule = [
  (value: unknown): boolean => typeof value === 'boolean',
  'true or false',
];
export const FUNCTION: Rule = [
  (value: unknown): boolean => typeof value === 'function',
  'a function',
];
export const OBJECT: Rule = [(value: unknown): boolean => typeof value === 'object', 'an object'];

/** Refuses unknown options, and the first that breaks its rule. `undefined` is always allowed. */
export function checkOptions<Options extends object>(
  options: Options,
  rules: OptionRules<Options>,
): void {
  checkOptionNames(options, Object.keys(rules));
  for (const [name, [holds, expected]] of Object.entries<Rule>(rules)) {
    const value = options[name as keyof Options];
    if (value === undefined || holds(value)) continue;
    throw wrongOption(name, `${name} must be ${expected}, not ${shown(value)}.`);
  }
}
