// The list parameters that a view spells.
import { layoutOf, type Layout } from '../cli/output/layout.js';
import type { ListParameters } from '../plan/request.js';
import { categoriesIn, type Sample } from './sample.js';
import type { View } from './view.js';

const USUAL_TOP = 20;
/** With several keys, a row is only a part of a bar. */
const USUAL_PARTS = 1000;

export interface Question {
  readonly parameters: ListParameters;
  /** Of a summary or of chosen columns. It is absent too if they do not parse, which the server will say. */
  readonly layout: Layout | undefined;
}

function layoutFor(parameters: ListParameters): Layout | undefined {
  try {
    return layoutOf(parameters, undefined);
  } catch {
    return undefined;
  }
}

export function questionOf(view: View, sample: Sample): Question {
  const { filter, sort, columns: select, measures, order, top } = view;
  if (view.tab !== 'summary') {
    const parameters = { filter, select, sort: sort === undefined ? undefined : { path: sort } };
    return { parameters, layout: select ? layoutFor(parameters) : undefined };
  }
  const by = view.by ?? categoriesIn(sample)[0];
  const counting = by === 'count' ? 'count() as rows' : 'count()';
  const whole = { by: by || undefined, measures: measures || counting, sort: order };
  const { chart, columns = [] } = layoutFor({ summary: whole }) ?? {};
  // The first rows of a trend are only its oldest part.
  const usual = !by || chart?.ordered ? undefined : columns.length > 1 ? USUAL_PARTS : USUAL_TOP;
  const limit = top === undefined ? usual : Number(top) || undefined;
  const summary = { ...whole, limit };
  return { parameters: { filter, summary }, layout: layoutFor({ summary }) };
}
