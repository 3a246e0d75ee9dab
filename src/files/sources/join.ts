import { wrongOption } from '../../errors.js';
import { pathsRead, type Selection } from '../../executors/stream/pass.js';
import { EVERYTHING } from '../../filter/tree.js';
import type { Pace } from '../../pace.js';
import { copy, own, put, type JsonObject, type Scalar } from '../../value/json.js';
import { parsePath, printPath, scanPath, type Path } from '../../value/path.js';
import { ScalarMap } from '../../value/scalar-map.js';
import { joinKeys } from '../../value/values-at.js';
import { shown } from '../../wording.js';
import type { JoinOptions } from '../options.js';
import type { Warnings } from '../warnings.js';
import type { FileRowSource, KindRules, SourceFactory } from './file-rows.js';

/** Reads `LEFT` or `LEFT=RIGHT`. */
function parseOn(on: string): [left: Path, right: Path] {
  const text = on.trim();
  const left = scanPath(text, 0);
  const right = left && /^\s*==?(.*)$/s.exec(text.slice(left.end))?.[1];
  if (right !== undefined) return [left!.value, parsePath(right, 'on')];
  return [parsePath(on, 'on'), parsePath(on, 'on')];
}

/** The rows of a joined file by key. A key is its text, so that `1` meets `"1"`. */
interface Lookup {
  readonly rows: readonly JsonObject[];
  readonly byKey: ScalarMap<number[]>;
}

/** Whether text spells a number otherwise than the number's own text does, as `007` and `1.0` do. */
const isOtherSpelling = (key: string): boolean =>
  /^\s*[+-]?[\d.]+\s*$/.test(key) && String(Number(key)) !== key;

/** A hash join of each row with the rows of another file, which is read once and held. */
export class Join {
  readonly name: string;
  readonly left: Path;
  readonly #right: Path;
  readonly #source: SourceFactory;
  readonly #warnings: Warnings;
  #lookup: Lookup | undefined;
  readonly #seen = { row: false, key: false, match: false };
  /** Some of the keys that found nothing, while none has found anything. */
  readonly #unmatched = new Set<Scalar>();

  constructor({ name, on }: JoinOptions, source: SourceFactory, warnings: Warnings) {
    const [key, ...more] = parsePath(name, 'join');
    if (more.length > 0) throw wrongOption('join', `join: ${shown(name)} must be one key.`);
    this.name = key!;
    [this.left, this.#right] = parseOn(on);
    this.#source = source;
    this.#warnings = warnings;
  }

  async load(rules: KindRules, pace: Pace): Promise<void> {
    if (this.#lookup) return;
    const rows: JsonObject[] = [];
    const byKey = new ScalarMap<number[]>();
    const source = this.#source({ ...rules, usualKind: undefined, anyKind: true });
    for await (const batch of source.batches(undefined, pace)) {
      for (const row of batch.rows) {
        const index = rows.push(row) - 1;
        for (const key of new Set(joinKeys(row, this.#right).map(String))) {
          if (!byKey.get(key)?.push(index)) byKey.set(key, [index]);
        }
      }
    }
    this.#lookup = { rows, byKey };
    if (byKey.keys.length === 0)
      this.#warn(`${printPath(this.#right)} is in no row of the joined file.`);
  }

  addTo(row: JsonObject): void {
    const { rows, byKey } = this.#lookup!;
    const keys = joinKeys(row, this.left);
    let found = keys.flatMap((key) => byKey.get(String(key)) ?? []);
    if (keys.length > 1) found = [...new Set(found)].sort((a, b) => a - b);
    const seen = this.#seen;
    seen.row = true;
    seen.key ||= keys.length > 0;
    seen.match ||= found.length > 0;
    if (!seen.match && this.#unmatched.size < 10_000)
      keys.forEach((key) => this.#unmatched.add(key));
    if (own(row, this.name) !== undefined) this.#warnings.replaced('--join', this.name);
    put(
      row,
      this.name,
      found.map((index) => copy(rows[index]!)),
    );
  }

  /** After a whole pass, says why nothing matched. */
  explainMisses(): void {
    const { row, key, match } = this.#seen;
    if (row && !key) this.#warn(`${printPath(this.left)} is in no row.`);
    if (!key || match) return;
    const rightKeys = this.#lookup!.byKey.keys as string[];
    const pairOf = (texts: string[], numbers: ReadonlySet<string>): string | undefined =>
      texts.find((text) => isOtherSpelling(text) && numbers.has(String(Number(text))));
    const leftKeys = [...this.#unmatched].map(String);
    const text = pairOf(leftKeys, new Set(rightKeys)) ?? pairOf(rightKeys, new Set(leftKeys));
    if (text === undefined) return;
    this.#warn(
      `No row matched, but one side has the text ${shown(text)} and the other the number ` +
        `${Number(text)}. For a CSV column, --as NAME=number or NAME=text makes them alike.`,
    );
  }

  #warn(message: string): void {
    this.#warnings.warn(`--join ${this.name}: ${message}`);
  }
}

/** The filter may read the joined fields, so it is left to the executor. */
function beforeJoins(selection: Selection, joins: readonly Join[]): Selection {
  const { kind, scope, now } = selection;
  const needed = [...pathsRead(selection), ...joins.map(({ left }) => left)];
  const shown = selection.shown && [...selection.shown, ...needed];
  return { kind, scope, now, filter: EVERYTHING, joins: [], shown };
}

/** Gives each row a field for each join, in turn, so that one may use the field of another. */
export function withJoins(factory: SourceFactory, joins: readonly Join[]): SourceFactory {
  return (rules): FileRowSource => {
    const source = factory(rules);
    return {
      byUuid: false,
      readsAll: source.readsAll,
      async *batches(selection, pace) {
        for (const join of joins) await join.load(rules, pace);
        for await (const batch of source.batches(
          selection && beforeJoins(selection, joins),
          pace,
        )) {
          for (const join of joins) for (const row of batch.rows) join.addTo(row);
          yield batch;
        }
        for (const join of joins) join.explainMisses();
      },
    };
  };
}
