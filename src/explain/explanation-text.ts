import { clipped, figure } from '../wording.js';
import type { Explanation } from './explanation.js';

const LONGEST_LINE = 400;

/** Values from the data and the filter may hold characters that a terminal would obey. */
function printable(line: string): string {
  const escaped = line.replace(
    /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return clipped(escaped, LONGEST_LINE);
}

function* linesOf(explanation: Explanation): Generator<string> {
  const {
    plan,
    in_scope,
    matched,
    kept,
    conditions,
    hints,
    placement = [],
    references = {},
  } = explanation;
  const inherited = plan.inherited ? `, and what propagates from ${plan.inherited.join(', ')}` : '';
  yield `Scope:   ${plan.kind || 'rows'} in ${plan.scope?.join(', ') ?? 'every namespace'}${inherited}`;
  if (plan.filter !== '') yield `Filter:  ${plan.filter}`;
  if (/now\(/.test(plan.filter)) yield `Now:     ${plan.now}`;
  yield `Steps:   ${plan.steps.join('; ')}`;
  for (const { part, where, reason } of placement)
    yield `Runs:    ${part} in the ${where}${reason ? `. ${reason}` : ''}`;
  yield '';
  const countLine = (count: number, what: string): string =>
    `${figure(count).padStart(figure(in_scope).length + 2)}  ${what}`;
  yield countLine(in_scope, 'in scope');
  for (const condition of conditions)
    yield countLine(condition.matched, `  ${condition.condition}`);
  yield countLine(matched, 'matched');
  if (kept !== undefined) yield countLine(kept, 'kept');
  if (hints.length > 0) yield '';
  for (const { message } of hints) yield `Hint: ${message}`;
  for (const [key, reference] of Object.entries(references)) {
    yield* ['', `Reference ${key}`];
    for (const line of linesOf(reference)) yield line && `  ${line}`;
  }
}

/** An explanation as lines for a person, safe to print on a terminal. */
export function explanationText(explanation: Explanation): string {
  return Array.from(linesOf(explanation), printable).join('\n');
}

/** Just the hints, those of references included, each safe to print on a terminal. */
export function hintLines({ hints, references = {} }: Explanation): string[] {
  const inner = Object.entries(references).flatMap(([key, reference]) =>
    hintLines(reference).map((line) => `${key}: ${line}`),
  );
  return [...hints.map(({ message }) => message), ...inner].map(printable);
}
