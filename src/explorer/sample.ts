// What a sample of the rows shows: their fields, and which are worth showing first.
import { Survey, type FieldSummary } from '../explain/survey.js';
import { READERS } from '../explain/value-forms.js';
import { Pace } from '../pace.js';
import type { JsonObject } from '../value/json.js';
import { printPath } from '../value/path.js';
import type { Collection } from './api.js';

const PAGES = 8;
const PAGE_SIZE = 250;

export interface Sample {
  readonly size: number;
  /** Whether it is every match. */
  readonly whole: boolean;
  /** The paths that end at scalars, in the order in which the rows have them. */
  readonly fields: readonly FieldSummary[];
  /** Some rows, to size columns by. */
  readonly rows: readonly JsonObject[];
}

/** Reads pages spread evenly over the matches. */
export async function sampleOf(
  collection: Collection,
  filter: string | undefined,
  signal: AbortSignal,
): Promise<Sample> {
  const count = await collection.count(filter, signal);
  const step = Math.max(PAGE_SIZE, (count - PAGE_SIZE) / (PAGES - 1));
  const offsets = Array.from({ length: Math.min(PAGES, Math.ceil(count / step)) }, (_, i) =>
    Math.round(i * step),
  );
  const pages = offsets.map((page_token) =>
    collection.rows({ filter, page_token, page_size: PAGE_SIZE }, signal),
  );
  const rows = (await Promise.all(pages)).flat();
  const [survey, pace] = [new Survey(true), new Pace(signal)];
  // The fullest rows come first, so that a CSV's columns keep their order whatever cells are empty.
  for (const row of rows.toSorted((a, b) => Object.keys(b).length - Object.keys(a).length)) {
    survey.add(row);
    if (pace.due) await pace.rest();
  }
  const byPath = new Map(survey.result(1).fields.map((field) => [field.path, field]));
  const fields = survey
    .paths()
    .map((path) => byPath.get(printPath(path))!)
    .filter(({ distinct }) => distinct > 0);
  return { size: rows.length, whole: rows.length >= count, fields, rows: rows.slice(0, 200) };
}

export const isList = ({ types }: FieldSummary): boolean => types[0] === 'list';

const valueTypeOf = ({ types }: FieldSummary): string | undefined =>
  types.find((type) => !['list', 'object', 'null'].includes(type));

export const isNumeric = (field: FieldSummary): boolean =>
  ['number', 'integer text', 'decimal text'].includes(valueTypeOf(field)!);

/** Any large number can be read as a time, so its name must suggest one too. */
const NAMED_AS_TIME = /time|date|stamp|created|updated|(?:^|[._])(?:at|ts)$/i;
const NAMED_AS_ID = /(?:uuid|[._]c?id|key|rev|hash|sha|\$\w+)$/i;
const LEADING = ['meta.create_time', 'spec.level', 'meta.name', 'meta.description'];

const leadingFirst = (a: string, b: string): number =>
  (LEADING.indexOf(a) >>> 0) - (LEADING.indexOf(b) >>> 0);

/** The expressions that give a time for a field, the likeliest field first. */
export function timesIn({ fields }: Sample): string[] {
  return fields
    .toSorted((a, b) => b.set - a.set || leadingFirst(a.path, b.path))
    .flatMap((field) => {
      if (valueTypeOf(field) === 'time') return [field.path];
      if (isNumeric(field) && !NAMED_AS_TIME.test(field.path)) return [];
      return field.top[0] ? READERS.time(field.top[0].value, field.path) : [];
    });
}

function commonIn({ fields, size }: Sample): FieldSummary[] {
  return fields
    .filter(({ set, distinct }) => 2 * set >= size && distinct > 1)
    .sort((a, b) => leadingFirst(a.path, b.path));
}

/** Fields with few values, each shared by several rows. */
export const categoriesIn = (sample: Sample): string[] =>
  commonIn(sample)
    .filter(
      ({ distinct, set, path }) => distinct <= Math.min(12, set / 2) && !NAMED_AS_ID.test(path),
    )
    .map(({ path }) => path);

export function usualColumns(sample: Sample): string[] {
  const pathsOf = (fields: readonly FieldSummary[]): string[] => fields.map(({ path }) => path);
  if (sample.fields.length <= 12) return pathsOf(sample.fields);
  const telling = pathsOf(commonIn(sample)).filter((path) => !NAMED_AS_ID.test(path));
  return (telling.length > 0 ? telling : pathsOf(sample.fields)).slice(0, 8);
}
