// Completion. The language's own lexer says what may stand at the cursor, and the data gives the values.
import type { Completion, CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import type { IToken } from 'chevrotain';
import { cellText } from '../cli/output/cell-text.js';
import type { FieldSummary } from '../explain/survey.js';
import { FUNCTIONS, type Signature } from '../filter/expression/functions.js';
import { lexer, type Lexed, type Syntax } from '../filter/lexer.js';
import { asPattern } from '../filter/print.js';
import { filterSource } from '../filter/syntax-error.js';
import { DEFAULT_LIMITS } from '../limits.js';
import type { Scalar } from '../value/json.js';
import { quote } from '../value/path.js';
import { figure } from '../wording.js';
import type { Collection } from './api.js';
import { spelled } from './filter-edits.js';
import { isNumeric } from './sample.js';

export interface Vocabulary {
  readonly syntax: Syntax;
  readonly collection: Collection;
  readonly fields: readonly FieldSummary[];
  readonly measures?: ReadonlyMap<string, Signature> | undefined;
}

/** Each is offered where the lexer takes it. */
const KEYWORDS = {
  '==': 'equals',
  '!=': 'differs from',
  in: 'is one of',
  contains: 'has the value',
  matches: 'has the regular expression',
  exists: 'is set',
  '<': '',
  '<=': '',
  '>': '',
  '>=': '',
  'not in': 'is none of',
  'not contains': 'lacks the value',
  'not exists': 'is not set',
  'any (': 'one element passes',
  and: '',
  or: '',
  as: 'names the column',
};
const TIME_VALUES = ['now(-1d)', 'now(-7d)', 'now(-30d)'];
const MOST_VALUES = 50;
/** What is being typed: open quoted text, a word, or the start of a symbol. */
const TYPED = /(?:(?:[^\s()[\],=<>!"']+|"(?:[^"\\]|\\.)*"(?=\.))*(?:["'].*)?|[=<>!]+)$/sy;

export function tokensOf(text: string, syntax: Syntax): Lexed {
  try {
    return lexer().tokenize(filterSource(text), syntax, DEFAULT_LIMITS);
  } catch {
    // It is past a limit, which the check of the text reports.
    return { tokens: [], stuck: 0, expected: 'factor' };
  }
}

/** Where the word at the end of a text starts. A whole quoted value or a symbol has ended. */
function startOfTyped(text: string, syntax: Syntax): number {
  const { tokens, stuck = text.length } = tokensOf(text, syntax);
  const last = tokens.at(-1);
  const touches =
    last && last.startOffset + last.image.length === stuck && /[^()[\],=<>]$/.test(last.image);
  const from = touches ? last.startOffset : stuck;
  TYPED.lastIndex = from;
  return TYPED.test(text) || touches ? from : text.length;
}

/** The subject of the last condition, and the path of the `any` around it, with its dot. */
function placeOf(text: string, tokens: readonly IToken[]): { subject: string; within: string } {
  const open: string[] = [];
  let [start, subject] = [0, ''];
  for (const [i, { tokenType, startOffset, image }] of tokens.entries()) {
    const { name } = tokenType;
    const isTest = ['Comparison', 'Member', 'Not', 'AnyOpen'].includes(name);
    if (isTest && tokens[i - 1]?.tokenType.name !== 'Not')
      subject = text.slice(start, startOffset).trim();
    if (['Open', 'NotOpen', 'AnyOpen'].includes(name))
      open.push(name === 'AnyOpen' ? `${subject}.` : '');
    if (name === 'Close') open.pop();
    if (['Open', 'NotOpen', 'AnyOpen', 'And', 'Or'].includes(name))
      start = startOffset + image.length;
  }
  const within = open.join('');
  return { subject: (within + subject).replace(/\.\$$/, ''), within };
}

function termsFor(
  { fields, measures = new Map<string, Signature>() }: Vocabulary,
  within: string,
): Completion[] {
  const calls = (table: ReadonlyMap<string, Signature>, boost: number): Completion[] =>
    [...table].map(([name, { usage }]) => ({
      label: name,
      apply: name === 'count' ? 'count()' : `${name}(`,
      detail: usage,
      type: 'function',
      boost,
    }));
  const paths = fields
    .filter(({ path }) => path.startsWith(within))
    .map(({ path, types }) => ({
      label: path.slice(within.length),
      detail: types.join(' '),
      type: 'path',
    }));
  return [...calls(measures, 1), ...paths, ...calls(FUNCTIONS, -1)];
}

async function valuesFor(
  { collection, fields }: Vocabulary,
  subject: string,
  typed: string,
  signal: AbortSignal,
): Promise<Completion[]> {
  const field = fields.find(({ path }) => path === subject);
  // `matches` reads only text, so numbers and booleans are searched here.
  const isText = !field || !(isNumeric(field) || field.types.includes('boolean'));
  const test = typed && isText ? `matches ${quote(`(?i)${asPattern(typed)}`)}` : 'exists';
  const summary = { by: `${subject} as value`, limit: typed ? 10 * MOST_VALUES : MOST_VALUES };
  const rows = await collection
    .rows({ filter: `${subject} ${test}`, summary }, signal)
    .catch(() => []);
  const values = rows
    .filter(({ value }) => typeof value !== 'object')
    .map(({ value, count }) => ({
      label: cellText(value),
      apply: spelled(value as Scalar),
      detail: figure(count as number),
      type: 'value',
    }));
  const times = field?.types.includes('time')
    ? TIME_VALUES.map((label) => ({ label, type: 'function' }))
    : [];
  return [...times, ...values]
    .filter(({ label }) => label.toLowerCase().includes(typed.toLowerCase()))
    .slice(0, MOST_VALUES);
}

export async function complete(
  context: CompletionContext,
  vocabulary: Vocabulary,
): Promise<CompletionResult | null> {
  const { syntax } = vocabulary;
  const text = context.state.sliceDoc(0, context.pos);
  const from = startOfTyped(text, syntax);
  const [before, typed] = [text.slice(0, from), text.slice(from)];
  const { tokens, stuck, expected } = tokensOf(before, syntax);
  if (stuck !== undefined) return null;
  const { subject, within } = placeOf(before, tokens);
  const spaced = (option: Completion): Completion =>
    /[=<>,]$/.test(before)
      ? { ...option, apply: ` ${(option.apply as string | undefined) ?? option.label}` }
      : option;
  if (['factor', 'term', 'firstOperand', 'listItem'].includes(expected))
    return { from, options: termsFor(vocabulary, within).map(spaced) };
  if (['value', 'values', 'firstItem', 'item'].includes(expected)) {
    const controller = new AbortController();
    context.addEventListener('abort', () => controller.abort(), { onDocChange: true });
    const values = await valuesFor(
      vocabulary,
      subject,
      typed.replace(/^["']|["']$/g, ''),
      controller.signal,
    );
    return { from, options: values.map(spaced), filter: false };
  }
  if (!/\s$/.test(before)) return null;
  const options = Object.entries(KEYWORDS)
    .filter(
      ([word]) =>
        expected !== 'pattern' &&
        expected !== 'option' &&
        expected !== 'name' &&
        tokensOf(before + word, syntax).stuck === undefined,
    )
    .map(([label, detail], i) => ({
      label,
      detail,
      apply: label.endsWith('(') ? label : `${label} `,
      type: 'keyword',
      boost: -i,
    }));
  return { from, options };
}
