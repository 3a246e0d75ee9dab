import { Pace } from '../pace.js';
import type { Json, JsonObject, Scalar } from '../value/json.js';
import { isDouble, isNumberText } from '../value/number.js';
import { isAnnotation, printPath, type Path } from '../value/path.js';
import { isPresent } from '../value/values-at.js';
import { compareText } from '../value/text.js';
import { timeMs } from '../value/time.js';
import { CommonValues, type ValueCount } from './common-values.js';

export type Batches = AsyncIterable<readonly JsonObject[]> | Iterable<readonly JsonObject[]>;

const TYPES = [
  'list',
  'object',
  'text',
  'time',
  'integer text',
  'decimal text',
  'number',
  'boolean',
  'null',
] as const;
export type FieldType = (typeof TYPES)[number];

/** What the rows hold at one path. */
export interface FieldSummary {
  path: string;
  /** `list` first if the path ends at one; then the types of its values, commonest first. */
  types: FieldType[];
  /** The rows for which `path exists` holds. */
  set: number;
  /** How many distinct scalars it has: at least so many, unless `exact`. */
  distinct: number;
  /** The commonest scalars, with how often each occurs: at least so often, unless `exact`. */
  top: ValueCount[];
  exact: boolean;
}

export interface FieldSurvey {
  rows: number;
  /** In the order of their paths, a parent before its keys. */
  fields: FieldSummary[];
  /** Whether paths were left out, there being too many. */
  truncated: boolean;
}

export interface SurveyOptions {
  /** How many of each path's commonest values to give. The default is 5. */
  readonly top?: number | undefined;
  readonly signal?: AbortSignal | undefined;
}

const MOST_PATHS = 10_000;
/** A map keyed by ids must not use up the room for every other path. */
const MOST_KEYS = 1000;
const DEEPEST = 100;
const LONGEST_TEXT = 200;
/** Values counted at one time: at one path, and at all together. */
const MOST_VALUES_EACH = 4096;
const MOST_VALUES = 131_072;

class Field {
  readonly children = new Map<string, Field>();
  readonly types = new Map<FieldType, { count: number }>();
  values: CommonValues | undefined;
  /** Whether some text was too long to count whole. */
  cut = false;
  mostDistinct = 0;
  set = 0;
  lastRow = -1;

  constructor(readonly path: Path) {}
}

function typeOf(value: Json): FieldType {
  if (typeof value === 'string') {
    if (isNumberText(value)) return isDouble(value) ? 'decimal text' : 'integer text';
    return Number.isNaN(timeMs(value)) ? 'text' : 'time';
  }
  if (typeof value !== 'object') return typeof value as 'number' | 'boolean';
  if (value === null) return 'null';
  return Array.isArray(value) ? 'list' : 'object';
}

/** Learns the paths of rows, and if asked their types and values, in bounded memory. */
export class Survey {
  readonly #root = new Field([]);
  readonly #fields: Field[] = [];
  #capacity = MOST_VALUES_EACH;
  #rows = 0;
  #truncated = false;

  constructor(readonly withValues: boolean) {}

  add(row: JsonObject): void {
    this.#addKeys(this.#root, row, 0);
    this.#rows++;
  }

  #addKeys(parent: Field, object: JsonObject, depth: number): void {
    for (const key of Object.keys(object)) {
      const field = parent.children.get(key) ?? this.#newField(parent, key);
      if (field) this.#addValue(field, object[key] ?? null, depth + 1);
      else this.#truncated = true;
    }
  }

  #newField({ path, children }: Field, key: string): Field | undefined {
    if (
      this.#fields.length >= MOST_PATHS ||
      children.size >= MOST_KEYS ||
      key.length > LONGEST_TEXT
    )
      return undefined;
    const field = new Field([...path, key]);
    children.set(key, field);
    if (this.#fields.push(field) * this.#capacity > MOST_VALUES && this.#capacity > 16) {
      this.#capacity >>= 1;
      for (const { values } of this.#fields) values?.shrinkTo(this.#capacity);
    }
    return field;
  }

  #addValue(field: Field, value: Json, depth: number): void {
    if (this.withValues) {
      const type = typeOf(value);
      const seen = field.types.get(type);
      if (seen) seen.count++;
      else field.types.set(type, { count: 1 });
    }
    if (value === null) return;
    if (depth > DEEPEST) this.#truncated = true;
    else if (Array.isArray(value)) for (const item of value) this.#addValue(field, item, depth + 1);
    else {
      if (field.lastRow !== this.#rows && isPresent(value)) {
        field.lastRow = this.#rows;
        field.set++;
      }
      if (typeof value !== 'object') this.#count(field, value);
      // No path leads into an annotation: the keys after `meta.annotations` are one key.
      else if (!isAnnotation(field.path)) this.#addKeys(field, value, depth);
    }
  }

  #count(field: Field, value: Scalar): void {
    if (!this.withValues) return;
    const long = typeof value === 'string' && value.length > LONGEST_TEXT;
    field.cut ||= long;
    // Joining makes a copy, where a slice would keep the whole text alive.
    const kept = long ? [value.slice(0, LONGEST_TEXT), '…'].join('') : value;
    (field.values ??= new CommonValues()).add(kept, this.#capacity);
    field.mostDistinct = Math.max(field.mostDistinct, field.values.size);
  }

  /** The paths at which some row has a value. */
  paths(): Path[] {
    return this.#fields.filter(({ set }) => set > 0).map(({ path }) => path);
  }

  result(top: number): FieldSurvey {
    const below = ({ children }: Field): Field[] =>
      [...children]
        .sort(([a], [b]) => compareText(a, b))
        .flatMap(([, field]) => [field, ...below(field)]);
    const fields = below(this.#root).map(({ path, types, set, values, cut, mostDistinct }) => {
      const weight = (type: FieldType): number =>
        type === 'list' ? Infinity : types.get(type)!.count;
      return {
        path: printPath(path),
        types: TYPES.filter((type) => types.has(type)).sort((a, b) => weight(b) - weight(a)),
        set,
        distinct: mostDistinct,
        top: values?.top(top) ?? [],
        exact: !cut && (values?.exact ?? true),
      };
    });
    return { rows: this.#rows, fields, truncated: this.#truncated };
  }
}

/** The paths at which some of these rows have a value. */
export function pathsOfRows(rows: readonly JsonObject[]): Path[] {
  const survey = new Survey(false);
  for (const row of rows) survey.add(row);
  return survey.paths();
}

/** Each path that the rows have, with its types, how often it is set and its commonest values. */
export async function surveyFields(
  batches: Batches,
  { top = 5, signal }: SurveyOptions = {},
): Promise<FieldSurvey> {
  const pace = new Pace(signal);
  const survey = new Survey(true);
  for await (const rows of batches) {
    for (let i = 0; i < rows.length; i++) {
      survey.add(rows[i]!);
      if (i % 64 === 0 && pace.due) await pace.rest();
    }
    await pace.rest();
  }
  return survey.result(top);
}
