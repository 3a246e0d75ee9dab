// The shape of a table of parameters, such as the one in `list-parameters.ts`.

/** How the command line sets a parameter. */
export interface Flag {
  /** As the help shows it, such as `-f, --filter <filter>`. */
  readonly usage: string;
  readonly help: string;
  /** The help lists it before the other flags under its heading. */
  readonly first?: boolean;
  /** For an enum whose values share a prefix: the words to accept, and what each puts after it. */
  readonly short?: { readonly prefix: string; readonly words: Readonly<Record<string, string>> };
}

/** A parameter that holds one value. */
export interface Parameter {
  /**
   * `commas` is comma-separated text, which a repeated flag or URL parameter adds to. A `filter` is
   * text too, and a repeated flag must hold as well as the earlier one.
   */
  readonly type: 'string' | 'commas' | 'filter' | 'boolean' | 'integer';
  /** For the OpenAPI document. */
  readonly description: string;
  readonly choices?: readonly string[];
  /** The library and Query bodies also take a list of such values. */
  readonly orList?: boolean;
  /** It guards a write, so an empty one in a URL is refused instead of being taken as absent. */
  readonly guards?: boolean;
  /** The OpenAPI document and the help list it after the other members of its object. */
  readonly last?: boolean;
  readonly flag?: Flag;
}

/** A parameter that holds others. A URL names them with a dot, as in `sort.path`. */
export interface ObjectParameter<Members = ParameterTable> {
  readonly type: 'object';
  /** The heading of its flags in the help, if they have their own. */
  readonly heading?: string;
  readonly members: Members;
}

export interface ParameterTable {
  readonly [name: string]: Parameter | ObjectParameter;
}

type TextParameter = Parameter & { type: 'string' | 'commas' | 'filter' };

// prettier-ignore
type RowFor<T> =
  [T] extends [boolean] ? Parameter & { type: 'boolean' }
  : [T] extends [number] ? Parameter & { type: 'integer' }
  : string[] extends T ? TextParameter & { orList: true }
  : string extends T ? TextParameter
  : [T] extends [string] ? TextParameter & { choices: readonly T[] }
  : ObjectParameter<TableFor<T>>;

/** A table with exactly one row for each member of `T`, of that member's type. */
export type TableFor<T> = { readonly [Name in keyof T]-?: RowFor<NonNullable<T[Name]>> };

export function namesOf<Table extends object>(table: Table): (keyof Table & string)[] {
  return Object.keys(table) as (keyof Table & string)[];
}

export interface FlatParameter extends Parameter {
  /** The names that lead to it, such as `['sort', 'path']`. */
  readonly path: readonly string[];
  readonly heading: string | undefined;
}

/** Every parameter that holds a value, however deep it is. */
export function flatParameters(table: ParameterTable, heading?: string): FlatParameter[] {
  const isLast = (row: ParameterTable[string]): number =>
    Number(row.type !== 'object' && !!row.last);
  return Object.entries(table)
    .sort(([, a], [, b]) => isLast(a) - isLast(b))
    .flatMap(([name, row]) => {
      if (row.type !== 'object') return { ...row, path: [name], heading };
      const members = flatParameters(row.members, row.heading ?? heading);
      return members.map((member) => ({ ...member, path: [name, ...member.path] }));
    });
}

/** A copy of nested parameters, in which `change` has replaced the value at `path`. */
export function withParameter(
  parameters: unknown,
  [name, ...rest]: readonly string[],
  change: (earlier: unknown) => unknown,
): Record<string, unknown> {
  const result: Record<string, unknown> = { ...(parameters as object) };
  const earlier = result[name!];
  result[name!] = rest.length === 0 ? change(earlier) : withParameter(earlier, rest, change);
  return result;
}
