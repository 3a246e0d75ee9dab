import type { FieldSummary } from '../explain/survey.js';
import type { Collection } from './api.js';
import type { Question } from './question.js';
import type { Sample } from './sample.js';
import type { ChangeView, View } from './view.js';

/** What every part of the page knows of the kind that is shown. */
export interface KindProps {
  readonly collection: Collection;
  readonly view: View;
  readonly change: ChangeView;
  readonly question: Question;
  /** Of all the kind's rows, whatever the filter. */
  readonly sample: Sample;
  /** Those of the sample, and any more that the matches have. */
  readonly fields: readonly FieldSummary[];
  /** The paths that the table of rows shows. */
  readonly columns: readonly string[];
}

export const toggled = (paths: readonly string[], path: string): string =>
  (paths.includes(path) ? paths.filter((other) => other !== path) : [...paths, path]).join();
