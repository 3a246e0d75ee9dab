// The library's own reader builds the structs and lists of a whole row group at once, and collecting
// those costs more than reading them. Here its parts build them a batch at a time.
import { flatten, type ParquetReadOptions, type RowGroup, type SchemaTree } from 'hyparquet';
import { assembleColumn } from 'hyparquet/src/assemble.js';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { parquetPlanGroup } from 'hyparquet/src/plan.js';
import { readRowGroup } from 'hyparquet/src/rowgroup.js';
import { getMaxDefinitionLevel, getTreePath, isFlatColumn } from 'hyparquet/src/schema.js';

type Pages = Awaited<ReturnType<typeof readRowGroup>['asyncColumns'][number]['data']>;

/** Gives a column's values in its next `count` rows. */
export type ColumnReader = (count: number) => ArrayLike<unknown>;

/** Gives the levels and values of a leaf's next `count` rows. */
function leafReader(pages: Pages, defined: number, rows: number): (count: number) => Pages {
  const values = flatten(pages.data);
  const { definitionLevels, repetitionLevels, numRows = values.length } = pages;
  if (numRows !== rows) throw new Error(`a column has ${numRows} rows of ${rows}`);
  let [level, value] = [0, 0];
  return (count) => {
    const [firstLevel, firstValue] = [level, value];
    if (!definitionLevels?.length) value += count;
    else {
      const { length } = repetitionLevels!;
      for (let left = count; left > 0;) {
        if (definitionLevels[level++] === defined) value++;
        if (level >= length || repetitionLevels![level] === 0) left--;
      }
    }
    return {
      skipped: 0,
      data: [values.slice(firstValue, value)],
      definitionLevels: definitionLevels?.subarray(firstLevel, level),
      repetitionLevels: repetitionLevels?.subarray(firstLevel, level),
    } as Pages;
  };
}

/** Decodes a row group, and gives a reader for each child of the schema. */
export async function columnReaders(
  options: ParquetReadOptions,
  schemaTree: SchemaTree,
  rowGroup: RowGroup,
): Promise<ColumnReader[]> {
  const groupRows = Number(rowGroup.num_rows);
  const ranges: [number, number][] = [[0, groupRows]];
  const { groups } = parquetPlanGroup({ rowGroup, schemaTree, groupStart: 0, groupRows, ranges });
  const leaves = await Promise.all(
    readRowGroup(options, groups[0]!).asyncColumns.map(async ({ pathInSchema: path, data }) => {
      const defined = getMaxDefinitionLevel(getTreePath(schemaTree, path));
      return { path, read: leafReader(await data, defined, groupRows) };
    }),
  );
  const parsers = { ...DEFAULT_PARSERS, ...options.parsers };
  return schemaTree.children.map((column) => {
    const own = leaves.filter(({ path }) => path[0] === column.element.name);
    if (isFlatColumn([schemaTree, column])) return (count) => own[0]!.read(count).data[0]!;
    return (count) => {
      const pages = new Map(own.map(({ path, read }) => [path.join('.'), read(count)]));
      return assembleColumn(column, pages, parsers, 0, count);
    };
  });
}
