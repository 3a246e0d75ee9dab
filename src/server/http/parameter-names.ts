// Names as clients send them. lowerCamelCase is accepted, as in protobuf's JSON. An unknown name is
// ignored, since clients send several, but one that looks like a mistake is reported.
import { invalid, type TrommelError } from '../../errors.js';
import { LIST } from '../../plan/list-parameters.js';
import type { ParameterTable } from '../../plan/parameter.js';
import { isObject, put, type Json, type JsonObject } from '../../value/json.js';
import { folded, isOneSlipFrom, shown } from '../../wording.js';

const MOST_WARNINGS = 5;
/** Unknown names of one request that are compared with the known ones. */
const MOST_EXAMINED = 100;
const LONGEST_NAME = 200;

export const snakeCase = (name: string): string =>
  name.length > LONGEST_NAME
    ? name
    : name.replace(/(?<=[a-z\d])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export const givenTwice = (field: string): TrommelError =>
  invalid('INVALID_PARAMETER', `${field} is given twice.`, { field });

/** The known name that `name` misspells, or that it names without its prefix or with a wrong one. */
function meantBy(name: string, known: readonly string[]): string | undefined {
  if (name.length > LONGEST_NAME) return undefined;
  const spelled = folded(name);
  const tail = spelled.slice(spelled.indexOf('.') + 1);
  return (
    known.find((each) => isOneSlipFrom(spelled, folded(each))) ??
    known.find((each) => folded(each).endsWith(`.${tail}`))
  );
}

/** What a request's `Trommel-Warning` header says. */
export class Warnings {
  readonly #texts = new Set<string>();
  #examined = 0;

  /** Notes that a name was ignored. `at` is the path of its object, with a final dot. */
  ignored(name: string, known: readonly string[], at = ''): void {
    if (this.#texts.size >= MOST_WARNINGS || ++this.#examined > MOST_EXAMINED) return;
    const meant = meantBy(name, known);
    if (meant === undefined) return;
    // A header holds only printable ASCII.
    const given = shown(name).replace(/[^ -~]/g, '?');
    this.#texts.add(`Ignored the unknown parameter ${given}. Did you mean "${at}${meant}"?`);
  }

  get header(): string {
    return this.#texts.size === 0 ? '' : [...this.#texts].join(' ');
  }
}

/** The known members of an object. Each has the shape of its own members, or of its elements. */
export interface Shape {
  readonly [name: string]: Shape | undefined;
}

const shapeOf = (table: ParameterTable): Shape =>
  Object.fromEntries(
    Object.entries(table).map(([name, row]) => [
      name,
      row.type === 'object' ? shapeOf(row.members) : undefined,
    ]),
  );

export const QUERY_SPEC: Shape = {
  kind: undefined,
  return_as: undefined,
  with: undefined,
  list_parameters: { ...shapeOf(LIST), search_query: undefined },
  get references() {
    return REFERENCE;
  },
};

const REFERENCE: Shape = {
  connect_from: undefined,
  connect_to: undefined,
  connect_operator: undefined,
  keep: undefined,
  query_spec: QUERY_SPEC,
};

/** The names within a shape, down to those of its members' members. */
const namesIn = (shape: Shape): string[] =>
  Object.entries(shape).flatMap(([name, inner]) => [
    name,
    ...Object.keys(inner ?? {}).map((member) => `${name}.${member}`),
  ]);

/** The known members of `value`, in snake case. Whatever has the wrong type is left for the engine. */
export function knownMembers(value: Json, shape: Shape, at: string, warnings: Warnings): Json {
  if (Array.isArray(value)) {
    return value.map((item, index) => knownMembers(item, shape, `${at}[${index}]`, warnings));
  }
  if (!isObject(value)) return value;
  const prefix = at && `${at}.`;
  const result: JsonObject = {};
  let names: string[] | undefined;
  for (const [key, member] of Object.entries(value)) {
    const name = snakeCase(key);
    if (!Object.hasOwn(shape, name)) warnings.ignored(key, (names ??= namesIn(shape)), prefix);
    else if (Object.hasOwn(result, name)) throw givenTwice(prefix + name);
    else {
      const inner = shape[name];
      put(result, name, inner ? knownMembers(member, inner, prefix + name, warnings) : member);
    }
  }
  return result;
}
