/** One row of cells, in CSV text or a workbook. A cell past the last is empty. */
export interface SheetRecord {
  readonly line: number;
  /** The number of cells. */
  readonly length: number;
  /** How many positions it takes in its file. */
  readonly width: number;
  /** Why it cannot be read, if it cannot. */
  readonly problem?: string | undefined;
  /** Whether a byte-order mark before it shows that another file was appended here. */
  readonly startsFile?: boolean;
  text(index: number): string;
  /** The cell's first byte or UTF-16 unit, or -1 if it is empty. Far quicker than `text`. */
  initial(index: number): number;
  isQuoted(index: number): boolean;
  /** In a workbook, where cells have types of their own. */
  value?(index: number): string | number | boolean;
}

export const textsOf = (record: SheetRecord): string[] =>
  Array.from({ length: record.length }, (_, index) => record.text(index));

export function isFilled(record: SheetRecord, index: number): boolean {
  const initial = record.initial(index);
  return (initial > 0x20 && initial < 0x7f) || (initial >= 0 && record.text(index).trim() !== '');
}
