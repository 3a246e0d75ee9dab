import { invalid, type TrommelError } from '../errors.js';
import { isObject } from '../value/json.js';
import { parsePath, type Path } from '../value/path.js';
import { lostItsPlus, parseTime, type Instant } from '../value/time.js';
import { didYouMean, shown } from '../wording.js';

const INT32_MAX = 2 ** 31 - 1;

/** Reads one object of a request, member by member, naming the member in every refusal. */
export class Fields<Name extends string> {
  readonly #values: Readonly<Record<string, unknown>>;
  readonly #prefix: string;
  readonly #lenient: boolean;

  /** `at` is the object's own path in the request. If `lenient`, unknown members are ignored. */
  constructor(value: unknown, names: readonly Name[], at: string, lenient: boolean) {
    this.#prefix = at && `${at}.`;
    this.#lenient = lenient;
    if (value !== undefined && value !== null && !isObject(value)) {
      const message = `${at || 'The request'} must be an object, not ${shown(value)}.`;
      throw invalid('INVALID_PARAMETER', message, { field: at || undefined });
    }
    this.#values = value ?? {};
    if (lenient) return;
    const unknown = Object.keys(this.#values).find((key) => !names.includes(key as Name));
    if (unknown !== undefined) {
      const field = this.#prefix + unknown;
      const hint = didYouMean(unknown, names) || ` The known ones are ${names.join(', ')}.`;
      const message = `There is no parameter ${shown(field)}.${hint}`;
      throw invalid('UNKNOWN_PARAMETER', message, { field });
    }
  }

  /** A member's path in the request. */
  field(name: Name): string {
    return this.#prefix + name;
  }

  /** A member's value, where `null`, `""` and `0` are absent. */
  raw(name: Name): unknown {
    const value = Object.hasOwn(this.#values, name) ? this.#values[name] : undefined;
    return value === null || value === '' || value === 0 ? undefined : value;
  }

  wrong(name: Name, expected: string): TrommelError {
    const field = this.field(name);
    const message = `${field} must be ${expected}, not ${shown(this.#values[name])}.`;
    return invalid('INVALID_PARAMETER', message, { field });
  }

  object<Inner extends string>(name: Name, names: readonly Inner[]): Fields<Inner> {
    return new Fields(this.raw(name), names, this.field(name), this.#lenient);
  }

  text(name: Name): string | undefined {
    const value = this.raw(name);
    if (value === undefined || typeof value === 'string') return value;
    throw this.wrong(name, 'text');
  }

  flag(name: Name): boolean | undefined {
    const value = this.raw(name);
    if (value === undefined || typeof value === 'boolean') return value;
    throw this.wrong(name, 'true or false');
  }

  /** A whole number, 1 or more. Clients of the API may write one as digits in a string. */
  count(name: Name): number | undefined {
    const raw = this.raw(name) ?? 0;
    const value = typeof raw === 'string' && /^\d+$/.test(raw) ? Number(raw) : raw;
    if (typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= INT32_MAX) {
      return value || undefined;
    }
    throw this.wrong(name, `a whole number from 0 to ${INT32_MAX}`);
  }

  oneOf<Choice extends string>(name: Name, choices: readonly Choice[]): Choice | undefined {
    const value = this.raw(name) as Choice | undefined;
    if (value === undefined || choices.includes(value)) return value;
    throw this.wrong(name, `one of ${choices.join(', ')}`);
  }

  time(name: Name): Instant | undefined {
    const text = this.text(name);
    const instant = text === undefined ? undefined : parseTime(text);
    if (text === undefined || instant) return instant;
    const plus = lostItsPlus(text) ? ' (in a URL, send "+" as %2B)' : '';
    throw this.wrong(name, `a real time such as 2024-01-31 or 2024-01-31T12:00:00Z${plus}`);
  }

  path(name: Name): Path | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : parsePath(text, this.field(name));
  }
}
