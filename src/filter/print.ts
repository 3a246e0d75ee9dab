import { printPath, quote } from '../value/path.js';
import type { Condition, Filter, Literal } from './tree.js';

export function printLiteral({ kind, text }: Literal): string {
  if (kind === 'bare') return text;
  return kind === 'quoted' ? quote(text) : `${kind}(${text})`;
}

function printTest(condition: Condition): string {
  switch (condition.kind) {
    case 'matches':
      return `matches ${quote(condition.pattern)}`;
    case 'compare':
      return `${condition.operator} ${printLiteral(condition.value)}`;
    case 'exists':
      return `${not(condition)}exists`;
    case 'member': {
      const values = condition.values.map(printLiteral).join(', ');
      const alone = condition.operator === 'contains' && condition.values.length === 1;
      return `${not(condition)}${condition.operator} ${alone ? values : `[${values}]`}`;
    }
  }
}

const not = ({ negated }: { negated: boolean }): string => (negated ? 'not ' : '');

function print(filter: Filter, within?: 'and' | 'or'): string {
  switch (filter.kind) {
    case 'not':
      return `not (${print(filter.operand)})`;
    case 'and':
    case 'or': {
      const { kind, operands } = filter;
      // Only a tree that a program built has an empty part: "always" or "never".
      if (operands.length === 0) return kind === 'and' ? 'uuid not in []' : 'uuid in []';
      const text = operands.map((operand) => print(operand, kind)).join(` ${kind} `);
      return within === 'and' || within === kind ? `(${text})` : text;
    }
    case 'compare':
    case 'member':
    case 'matches':
    case 'exists':
      return `${printPath(filter.path)} ${printTest(filter)}`;
  }
}

/** A filter as text. Parsing the text of a parsed filter gives the same tree again. */
export function printFilter(filter: Filter): string {
  return filter.kind === 'and' && filter.operands.length === 0 ? '' : print(filter);
}

/** A pattern that matches just this text. */
export const asPattern = (text: string): string => text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
