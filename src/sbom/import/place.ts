// A value of a document being imported, which knows where it stands.
import { invalid, type TrommelError } from '../../errors.js';
import { isObject, own, type Json } from '../../value/json.js';
import { shown } from '../../wording.js';

/** Where an object stands in an XML document, whose paths are not those of the JSON form. */
export const LINES = new WeakMap<object, string>();

export function badDocument(problem: string, field?: string, cause?: unknown): TrommelError {
  return invalid('INVALID_DOCUMENT', `The document is not valid: ${problem}`, { field, cause });
}

export class Place {
  constructor(
    readonly value: Json | undefined,
    private readonly parent?: Place,
    private readonly key?: string | number,
  ) {}

  get path(): string {
    const above = this.parent?.path ?? '';
    if (typeof this.key === 'number') return `${above}[${this.key}]`;
    return above ? `${above}.${this.key}` : (this.key ?? '');
  }

  get #line(): string | undefined {
    const line = isObject(this.value) ? LINES.get(this.value) : undefined;
    return line ?? (this.parent && this.parent.#line);
  }

  /** Its path, and in XML its line. */
  get where(): string {
    return this.#line ? `${this.path} (${this.#line})` : this.path;
  }

  get exists(): boolean {
    return this.value !== undefined && this.value !== null;
  }

  fault(problem: string): TrommelError {
    return badDocument(`${this.where} ${problem}.`, this.path);
  }

  #wrong(expected: string): TrommelError {
    return this.fault(`must be ${expected}, not ${shown(this.value)}`);
  }

  at(key: string): Place {
    if (this.exists && !isObject(this.value)) throw this.#wrong('an object');
    return new Place(isObject(this.value) ? own(this.value, key) : undefined, this, key);
  }

  /** Empty text is absent. Some tools write a version as a number. */
  get text(): string | undefined {
    if (typeof this.value === 'number') return String(this.value);
    if (typeof this.value === 'string') return this.value.trim() ? this.value : undefined;
    if (this.exists) throw this.#wrong('text');
    return undefined;
  }

  get requiredText(): string {
    const { text } = this;
    if (text === undefined) throw this.fault('is required');
    return text;
  }

  *[Symbol.iterator](): Iterator<Place> {
    if (!this.exists) return;
    if (!Array.isArray(this.value)) throw this.#wrong('a list');
    for (const [index, item] of this.value.entries()) yield new Place(item, this, index);
  }
}
