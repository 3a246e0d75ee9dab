// MongoDB runs PCRE, which backtracks and differs from RE2 in many details. Only patterns that mean
// the same in both, and that cannot backtrack far, are handed to it.
import { ESCAPE } from './scalars.js';

export interface Pcre {
  readonly $regex: string;
  readonly $options: string;
}

/** The most ways in which a pattern may try to match at one place. */
const MOST_WAYS = 256;
/** The longest pattern, with its repeats written out. MongoDB refuses much longer ones. */
const MOST_LENGTH = 8000;

const ATOM = /\[[^\]]*\]|\\[^]|[^()|^$*+?{]/uy;
const PLAIN_CLASS = /^\[(?![.:])(?:[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d|[\w ,/@.:])+-?\]$/;
const STRUCTURE = /\((?:\?:)?|\)\??|[|^$]|\\b/y;
const REPEAT = /[*+?]|\{(0|[1-9]\d{0,2})(?:,(0|[1-9]\d{0,2}))?\}/y;

const hex = (point: number): string => `\\x{${point.toString(16)}}`;
const SAME: Readonly<Record<string, string>> = {
  '.': `(?:${hex(ESCAPE)}.|[^\\n${hex(ESCAPE)}])`,
  '\\d': '[0-9]',
  '\\w': '[0-9A-Za-z_]',
  '\\s': '[\\t\\n\\f\\r ]',
  '^': '\\A',
  $: '\\z',
  '(': '(?:',
};

function literal(text: string): string {
  return text.replace(/[^\w ]/gu, (character) => hex(character.codePointAt(0)!));
}

/** One character's pattern. Beyond ASCII, the two engines may fold case by different tables. */
function atomOf(token: string, folds: boolean): string | undefined {
  if (Object.hasOwn(SAME, token)) return SAME[token];
  if (token[0] === '[') return PLAIN_CLASS.test(token) ? token : undefined;
  if (token[0] === '\\') return /^\\[!-/:-@[-`{-~]$/.test(token) ? literal(token[1]!) : undefined;
  const point = token.codePointAt(0)!;
  const same = folds ? point < 0x80 : point < ESCAPE || point > 0xefff;
  return same ? literal(token) : undefined;
}

function take(expression: RegExp, text: string, at: number): RegExpExecArray | null {
  expression.lastIndex = at;
  return expression.exec(text);
}

/** The least and most times of a repeat. At an open end of a search the least decides it. */
function timesOf([sign, least, most = least]: RegExpExecArray, atEnd: boolean): [number, number] {
  if (sign === '?') return [0, 1];
  if (least !== undefined) return [Number(least), Number(most)];
  const fewest = sign === '+' ? 1 : 0;
  return [fewest, atEnd ? fewest : Infinity];
}

/** The PCRE for an RE2 pattern that the parser has accepted, if it has a safe and exact one. */
export function pcreOf(pattern: string): Pcre | undefined {
  const folds = pattern.startsWith('(?i)');
  const text = folds ? pattern.slice(4) : pattern;
  const branches = [1];
  let [source, ways, length] = ['', 1, 0];
  for (let at = 0; at < text.length;) {
    const [structure] = take(STRUCTURE, text, at) ?? [];
    if (structure !== undefined) {
      if (structure[0] === '(') branches.push(1);
      if (structure === '|') branches[branches.length - 1]!++;
      if (structure[0] === ')') ways *= branches.pop()! + structure.length - 1;
      if (branches.length > 20) return undefined;
      source += SAME[structure] ?? structure;
      at += structure.length;
      length += 3;
      continue;
    }
    const [token] = take(ATOM, text, at) ?? [];
    const atom = token && atomOf(token, folds);
    if (!atom) return undefined;
    const repeat = take(REPEAT, text, at + token.length);
    const end = at + token.length + (repeat?.[0].length ?? 0);
    const [least, most] = repeat ? timesOf(repeat, at === 0 || end === text.length) : [1, 1];
    source += repeat ? `(?:${atom}){${least},${most}}` : atom;
    ways *= most - least + 1;
    // A class compiles to a 32-byte table, however short it is written.
    length += Math.max(most, 1) * (atom[0] === '[' ? 16 + atom.length : atom.length + 2);
    at = end;
  }
  if (ways * branches[0]! > MOST_WAYS || length > MOST_LENGTH) return undefined;
  return { $regex: source, $options: folds ? 'i' : '' };
}

/** The PCRE that finds any of some ASCII literals, in any case. */
export function anyOf(literals: readonly string[]): Pcre | undefined {
  const $regex = literals.map(literal).join('|');
  return $regex.length > MOST_LENGTH ? undefined : { $regex, $options: 'i' };
}
