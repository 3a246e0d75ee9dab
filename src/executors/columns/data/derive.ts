import { entryWriter } from '../../../aggregate/entries.js';
import { decodeEntry } from '../../../aggregate/vector.js';
import { evaluatorOver, perValue } from '../../../filter/expression/evaluate.js';
import type { Reached } from '../../../value/values-at.js';
import type { ColumnSpec } from './column-spec.js';
import type { Column } from './column.js';

/**
 * Gives a way to append the next row to the column of an expression, from the columns of its paths.
 * An expression of one path is evaluated once for each distinct value. A row is evaluated before any of it
 * is appended, so a search may pause it.
 */
export function deriver(spec: ColumnSpec, sources: readonly Column[]): (column: Column) => void {
  const expression = spec.expression!;
  let target: Column;
  const { start, visit } = entryWriter(spec, (entry) => target.add(entry));
  let next = 0;
  const ofRow = evaluatorOver<number>(expression, spec.derived!.now, () => {
    const source = sources[next++]!;
    return (row) => source.valuesOf(row);
  });
  const only = sources.length === 1 && sources[0]!.codes ? sources[0] : undefined;
  const ofCode = evaluatorOver<number>(expression, spec.derived!.now, () => (code) => {
    const entry = only!.values[code];
    return entry === undefined ? [] : [decodeEntry(entry, only!.spec.view)];
  });
  const known = new Array<readonly Reached[] | undefined>(only?.values.length ?? 0);
  const isPerValue = perValue(expression) !== undefined;
  return (column) => {
    const row = (target = column).rows;
    const [first, end] = only ? [only.firstCell(row), only.firstCell(row + 1)] : [0, 0];
    if (only && (isPerValue || end - first === 1)) {
      const codes = only.codes!;
      for (let cell = first; cell < end; cell++) known[codes[cell]!] ??= ofCode(codes[cell]!);
      start();
      for (let cell = first; cell < end; cell++)
        for (const value of known[codes[cell]!]!) visit(value);
    } else {
      const values = ofRow(row);
      start();
      for (const value of values) visit(value);
    }
    column.endRow();
  };
}
