// The parameters that are lists of expressions.
import type { Signature } from '../filter/expression/functions.js';
import type { ListItem } from '../filter/grammar.js';
import { parseList, type Checked, type ParseContext } from '../filter/parse.js';
import { printExpression } from '../filter/print.js';
import type { Source } from '../filter/syntax-error.js';
import { subjectOf, type Expression } from '../filter/tree.js';
import { invalid } from '../errors.js';
import { shown } from '../wording.js';
import { declaresList, type KindFacts } from './context.js';
import type { Fields } from './fields.js';
import type { SelectedColumn } from './plan.js';

export interface NamedExpression {
  readonly name: string;
  readonly expression: Expression;
}

/** A parameter's text, as the parser's errors name it. */
export function sourceOf<Name extends string>(
  fields: Fields<Name>,
  name: Name,
  reason = 'EXPRESSION_SYNTAX',
): Source {
  const field = fields.field(name);
  return {
    text: fields.text(name) ?? '',
    field,
    title: field.replace(/^.*list_parameters\./, ''),
    reason,
  };
}

/** The items of `expression [as name], …`. One with no `as` is named by its text. */
export function columnsIn(
  source: Source,
  context: ParseContext,
  measures?: ReadonlyMap<string, Signature>,
): Checked<NamedExpression[]> {
  const { tree, refuse } = parseList(source, 'columns', { ...context, measures });
  const named = ({ name, expression }: ListItem): NamedExpression => {
    const text = printExpression(expression);
    return { name: name ?? (text === 'count()' ? 'count' : text), expression };
  };
  return { tree: tree.map(named), refuse };
}

export function refuseRepeatedNames(columns: readonly { name: string }[], field: string): void {
  const repeated = columns.find(
    ({ name }, i) => columns.findIndex((other) => other.name === name) < i,
  );
  if (!repeated) return;
  const message = `Two columns would be named ${shown(repeated.name)}. Name one with "as".`;
  throw invalid('DUPLICATE_COLUMN', message, { field });
}

/** The index of the column that a term names, by its name or else by its expression, or -1. */
export function columnNamed(term: Expression, columns: readonly NamedExpression[]): number {
  const text = printExpression(term);
  const names = [text, term.kind === 'path' && term.path.join('.')];
  const index = columns.findIndex(({ name }) => names.includes(name));
  return index >= 0
    ? index
    : columns.findIndex(({ expression }) => printExpression(expression) === text);
}

export function planSelect(
  parameters: Fields<'select' | 'mask'>,
  kind: KindFacts,
  context: ParseContext,
): SelectedColumn[] | undefined {
  if (parameters.raw('select') === undefined) return undefined;
  const source = sourceOf(parameters, 'select');
  const { field } = source;
  const columns = columnsIn(source, context).tree;
  if (columns.length === 0) return undefined;
  refuseRepeatedNames(columns, field);
  if (parameters.raw('mask') !== undefined) {
    throw invalid('INVALID_PARAMETER', 'Give select or mask, not both.', { field });
  }
  return columns.map(({ name, expression }) => {
    const subject = subjectOf(expression);
    return { name, ...subject, list: declaresList(kind, subject.path) };
  });
}
