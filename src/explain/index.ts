export type { ValueCount } from './common-values.js';
export { explainRows } from './explain-rows.js';
export { explain, type ExplainOptions } from './explain.js';
export { explanationText, hintLines } from './explanation-text.js';
export type { Explanation, Hint, HintReason, PlanSummary } from './explanation.js';
export {
  surveyFields,
  type FieldSummary,
  type FieldSurvey,
  type FieldType,
  type SurveyOptions,
} from './survey.js';
