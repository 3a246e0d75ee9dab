import { createHash } from 'node:crypto';
import { invalid, wrongOption } from '../../errors.js';
import type { Selection } from '../../executors/stream/pass.js';
import { EVERYTHING } from '../../filter/tree.js';
import { STEP, type Pace } from '../../pace.js';
import { canonicalJson, isObject, member, type Json, type JsonObject } from '../../value/json.js';
import { parsePath, printPath, splitList, type Path } from '../../value/path.js';
import { groupValue, someValueAt } from '../../value/values-at.js';
import { figure } from '../../wording.js';
import { NUMBER } from '../formats/csv/spelling.js';
import type { DiffOptions } from '../options.js';
import { Spool } from '../spool.js';
import type { Warnings } from '../warnings.js';
import type { FileBatch, FileRowSource, SourceFactory } from './file-rows.js';

const digestOf = (text: string): string => createHash('sha1').update(text).digest('base64');

/** The paths to ignore below a key. An empty one ignores all of it. */
const below = (ignored: readonly Path[], key: string): Path[] =>
  ignored.filter((path) => path[0] === key).map((path) => path.slice(1));

/** Whether a value is text that spells a number or a boolean. */
const spells = (text: Json | undefined, value: Json | undefined): boolean =>
  typeof text === 'string' &&
  (typeof value === 'number'
    ? NUMBER.test(text.trim()) &&
      Number(text) === value &&
      Math.abs(value) <= Number.MAX_SAFE_INTEGER
    : typeof value === 'boolean' && text.trim().toLowerCase() === String(value));

/**
 * The paths at which two values differ. A list differs as a whole; `null` is as good as absent. So is a
 * number as good as its text, since one odd cell turns a whole CSV column into text: `onRetyped` is told.
 */
function changesOf(
  old: Json | undefined,
  fresh: Json | undefined,
  ignored: readonly Path[],
  path: Path,
  onRetyped: (path: Path) => void,
): Path[] {
  if ((old ?? null) === (fresh ?? null) || ignored.some(({ length }) => length === 0)) return [];
  if (Array.isArray(old) && Array.isArray(fresh)) {
    const differs = (element: Json, i: number): boolean =>
      changesOf(element, fresh[i], ignored, path, onRetyped).length > 0;
    return old.length !== fresh.length || old.some(differs) ? [path] : [];
  }
  if (isObject(old ?? {}) && isObject(fresh ?? {})) {
    const keys = new Set([...Object.keys(fresh ?? {}), ...Object.keys(old ?? {})]);
    return [...keys].flatMap((key) => {
      const [a, b] = [member(old, key), member(fresh, key)];
      return a === b ? [] : changesOf(a, b, below(ignored, key), [...path, key], onRetyped);
    });
  }
  if (!spells(old, fresh) && !spells(fresh, old)) return [path];
  onRetyped(path);
  return [];
}

/** One comparison. The old rows wait in a spool, so that memory holds only their keys and hashes. */
class Comparison {
  readonly spool = new Spool();
  /** The number in the spool of the old row with each key, or `MATCHED` once a new row has had it. */
  readonly #numbers = new Map<string, number>();
  readonly #digests: string[] = [];
  /** Where each batch of old rows ends, and where it came from. */
  readonly #origins: (Omit<FileBatch, 'rows' | 'positions'> & { end: number })[] = [];
  readonly #counts = new Map<string, number>();
  #position = 0;
  readonly #unseen: Set<Path>;
  /** The keys that some row has as a number, and those that one has as text which a number would spell otherwise. */
  readonly #numeric = new Set<Path>();
  readonly #spelt = new Set<Path>();
  readonly #onRetyped = (path: Path): void =>
    this.warnings.warn(
      `${printPath(path)} is text on one side and not on the other. Where it reads the same, that is no change.`,
    );

  constructor(
    readonly keys: readonly Path[],
    readonly ignored: readonly Path[],
    readonly warnings: Warnings,
  ) {
    this.#unseen = new Set(ignored);
  }

  addOld({ file, kind, rows }: FileBatch): void {
    for (const row of rows) {
      const key = this.#keyOf(row, file);
      if (this.#numbers.has(key)) throw this.#repeated(row, file);
      const text = JSON.stringify(row);
      this.#numbers.set(key, this.#digests.push(digestOf(text)) - 1);
      this.spool.add(text);
    }
    this.#origins.push({ file, kind, end: this.spool.length });
  }

  /** The added and changed rows among some new ones. */
  compare({ file, kind, rows }: FileBatch): FileBatch {
    const differing: JsonObject[] = [];
    for (const row of rows) {
      const key = this.#keyOf(row, file);
      const number = this.#numbers.get(key);
      if (number === MATCHED) throw this.#repeated(row, file);
      this.#numbers.set(key, MATCHED);
      if (number === undefined) differing.push(this.#marked(row, { change: 'added' }));
      else if (digestOf(JSON.stringify(row)) !== this.#digests[number]) {
        const old = JSON.parse(this.spool.at(number)) as JsonObject;
        const paths = changesOf(old, row, this.ignored, [], this.#onRetyped).map(printPath);
        if (paths.length === 0) continue;
        differing.push(this.#marked(row, { change: 'changed', changed_paths: paths, old }));
      }
    }
    return this.#batch(file, kind, differing);
  }

  *removed(): Generator<FileBatch> {
    const numbers = [...this.#numbers.values()].filter((number) => number !== MATCHED);
    let next = 0;
    for (const { file, kind, end } of this.#origins) {
      while (numbers[next]! < end) {
        const rows: JsonObject[] = [];
        while (numbers[next]! < end && rows.length < STEP) {
          const old = JSON.parse(this.spool.at(numbers[next++]!)) as JsonObject;
          rows.push(this.#marked(old, { change: 'removed' }));
        }
        yield this.#batch(file, kind, rows);
      }
    }
    for (const path of this.#spelt) {
      if (!this.#numeric.has(path)) continue;
      const name = printPath(path);
      this.warnings.warn(
        `The key ${name} is a number in some rows, and text such as "1.10" in others, so they may not match. In CSV, --as ${name}=text reads all as text.`,
      );
    }
    for (const path of this.#unseen)
      this.warnings.warn(`--ignore ${printPath(path)} is in no row.`);
  }

  #batch(file: string, kind: string | undefined, rows: JsonObject[]): FileBatch {
    return { file, kind, rows, positions: rows.map(() => this.#position++) };
  }

  #marked(row: JsonObject, fields: JsonObject): JsonObject {
    for (const name in fields) if (Object.hasOwn(row, name)) this.warnings.replaced('diff', name);
    return Object.assign(row, fields);
  }

  /** As in a join, `1` and `"1"` are one key. */
  #keyOf(row: JsonObject, file: string): string {
    const count = (this.#counts.get(file) ?? 0) + 1;
    this.#counts.set(file, count);
    for (const path of this.#unseen)
      if (someValueAt(row, path, () => true)) this.#unseen.delete(path);
    const parts = this.keys.map((path) => {
      const value = groupValue(row, path);
      if (typeof value === 'number') this.#numeric.add(path);
      else if (
        typeof value === 'string' &&
        spells(value, Number(value)) &&
        String(Number(value)) !== value
      )
        this.#spelt.add(path);
      if (value !== undefined) return typeof value === 'object' ? value : String(value);
      const advice = '--key names the paths that tell rows apart.';
      throw invalid(
        'INVALID_KEY',
        `${file}: Row ${figure(count)} has no ${printPath(path)}. ${advice}`,
      );
    });
    return canonicalJson(parts);
  }

  #repeated(row: JsonObject, file: string): Error {
    const key = this.keys.map(
      (path) => `${printPath(path)} ${JSON.stringify(groupValue(row, path))}`,
    );
    const advice = 'Give --key more paths, so that it tells rows apart.';
    return invalid('INVALID_KEY', `${file}: More than one row has ${key.join(' and ')}. ${advice}`);
  }
}

const MATCHED = -1;

/** The rows that differ between two sources: those added or changed, then those removed. */
export function diffRows(
  old: SourceFactory,
  fresh: SourceFactory,
  { key = 'uuid', ignore = '' }: DiffOptions,
  warnings: Warnings,
): SourceFactory {
  const keys = splitList(key).map((path) => parsePath(path, 'key'));
  const ignored = splitList(ignore).map((path) => parsePath(path, 'ignore'));
  if (keys.length === 0) throw wrongOption('key', 'key must name a path.');
  return (rules): FileRowSource => ({
    byUuid: false,
    // A repeated key may come after a full page.
    readsAll: true,
    async *batches(selection: Selection | undefined, pace: Pace) {
      const whole = selection && {
        ...{ kind: selection.kind, scope: selection.scope, now: selection.now },
        ...{ filter: EVERYTHING, joins: [], shown: undefined },
      };
      const comparison = new Comparison(keys, ignored, warnings);
      try {
        for await (const batch of old(rules).batches(whole, pace)) comparison.addOld(batch);
        for await (const batch of fresh(rules).batches(whole, pace)) {
          const differing = comparison.compare(batch);
          if (differing.rows.length > 0) yield differing;
        }
        yield* comparison.removed();
      } finally {
        comparison.spool.close();
      }
    },
  });
}
