// The list parameters that a view spells.
import { layoutOf, type Layout } from '../cli/output/layout.js';
import type { ListParameters } from '../plan/request.js';
import { categoriesIn, type Sample } from './sample.js';
import type { View } from './view.js';

export const USUAL_TOP = 20;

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
  const summary = { by: by || undefined, measures: measures || 'count()', sort: order };
  const layout = layoutFor({ summary });
  // The first rows of a trend are only its oldest part.
  const usual = by && !layout?.chart?.ordered ? USUAL_TOP : undefined;
  const limit = top === undefined ? usual : Number(top) || undefined;
  return { parameters: { filter, summary: { ...summary, limit } }, layout };
}
