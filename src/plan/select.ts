import { cellOf } from '../aggregate/summary-response.js';
import { evaluatorOf } from '../filter/expression/evaluate.js';
import { masker } from '../mask/read-mask.js';
import { put, type Json, type JsonObject } from '../value/json.js';
import type { Instant } from '../value/time.js';
import { groupValue } from '../value/values-at.js';
import type { Plan, SelectedColumn } from './plan.js';

function cellReader(column: SelectedColumn, now: Instant): (object: JsonObject) => Json {
  if (!column.expression)
    return (object) => groupValue(object, column.path) ?? (column.list ? [] : null);
  const read = evaluatorOf(column, now);
  return (object) => cellOf(read(object));
}

/** What a list shows of an object: its selected columns, or what its mask keeps. It shares their values. */
export function shaperOf({ select, mask, now }: Plan): (object: JsonObject) => JsonObject {
  if (!select) return masker(mask);
  const readers = select.map((column) => cellReader(column, now));
  return (object) => {
    const row: JsonObject = {};
    for (let i = 0; i < select.length; i++) put(row, select[i]!.name, readers[i]!(object));
    return row;
  };
}
