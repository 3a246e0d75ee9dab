import { invalid, wrongOption } from '../../errors.js';
import { parsePath, printPath, scanPath, splitList, type Path } from '../../value/path.js';
import { shown } from '../../wording.js';

/** The step that takes every value of a map, written `*`. */
export const EVERY_KEY = null;

/** The steps from a document down to its rows. */
export type RowPath = readonly (string | typeof EVERY_KEY)[];

/** A value that each row gets from around it. */
export interface Carry {
  readonly name: string;
  readonly from: RowPath | '$file' | '$key';
}

/** A carried path, as seen from one row path. */
export interface Anchor {
  /** How many steps down the row path the row's ancestor is, from which `rest` goes on. */
  readonly depth: number;
  readonly rest: Path;
}

/** Nothing, if the text is no row path. */
export function scanRowPath(text: string): RowPath | undefined {
  const trimmed = text.trim();
  const steps: RowPath[number][] = [];
  for (let at = 0; ;) {
    const part = trimmed[at] === '*' ? { value: [EVERY_KEY], end: at + 1 } : scanPath(trimmed, at);
    steps.push(...(part?.value ?? []));
    if (part?.end === trimmed.length) return steps;
    if (!part || trimmed[part.end] !== '.') return undefined;
    at = part.end + 1;
  }
}

/** What is no row path is no plain path either, so that throws the usual error. */
export const parseRowPath = (text: string, field: string): RowPath =>
  scanRowPath(text) ?? parsePath(text, field);

export const printRowPath = (path: RowPath): string =>
  path.map((step) => (step === EVERY_KEY ? '*' : printPath([step]))).join('.');

/** Reads a list such as `Results.Target, ArtifactName as image, $file`. */
export function parseCarry(text: string): Carry[] {
  const names = new Set<string>();
  return splitList(text).map((item) => {
    const [, source = item, alias] =
      /^(.*\S)\s+as\s+("(?:[^"\\]|\\.)*"|[^\s"]+)$/i.exec(item) ?? [];
    const from = source === '$file' || source === '$key' ? source : parseRowPath(source, 'carry');
    const last = typeof from === 'string' ? from : from.at(-1);
    const name = alias ? parsePath(alias, 'carry').join('.') : last?.replace(/^\$/, '');
    if (!name || names.has(name)) {
      throw wrongOption('carry', `carry: ${shown(item)} needs a name of its own. Add "as NAME".`);
    }
    names.add(name);
    return { name, from };
  });
}

/** Nothing for `$file` and `$key`, which are not in the document. */
export function anchorOf({ from }: Carry, rowPath: RowPath): Anchor | undefined {
  const refusal = (problem: string): Error =>
    invalid('INVALID_PATH', `carry: ${problem}`, { field: 'carry' });
  if (from === '$key' && !rowPath.includes(EVERY_KEY)) {
    throw refusal('$key needs a * in the row path.');
  }
  if (typeof from === 'string') return undefined;
  const depth = from.findIndex((step, i) => step !== rowPath[i]);
  const text = printRowPath(from);
  if (depth < 0) throw refusal(`${text} holds the rows themselves. Name a field beside them.`);
  const rest = from.slice(depth);
  if (rest.includes(EVERY_KEY)) throw refusal(`${text} has a * where the row path has none.`);
  return { depth, rest: rest as Path };
}

const RESPONSE_ROWS = /^(?:(?:spec\.)?query_response\.)?list\.objects(?![^.])/;
/** A Query has these just as its objects do. */
const RESOURCE_PATH = /^(?:uuid|meta|tenant_meta|context|spec(?!\.query_response))(?![^.])/;

/** How many steps of a row path only lead to the objects of a response. */
export const responseDepthOf = (path: RowPath): number =>
  RESPONSE_ROWS.exec(printRowPath(path))?.[0].split('.').length ?? 0;

/**
 * A row path starts at each of a response's objects, unless the response has this key. Then the path, or
 * what is carried along it, is meant for the response itself, which is one document.
 */
export function documentKeyOf(path: RowPath, carry: readonly Carry[]): string | undefined {
  if (RESOURCE_PATH.test(printRowPath(path))) return undefined;
  const depth = responseDepthOf(path);
  const isAround = (each: Carry): boolean => (anchorOf(each, path)?.depth ?? depth) < depth;
  return depth === 0 || carry.some(isAround) ? (path[0] ?? undefined) : undefined;
}
