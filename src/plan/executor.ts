import type { Allowance } from '../aggregate/allowance.js';
import type { Group } from '../aggregate/group-response.js';
import { Code, TrommelError } from '../errors.js';
import type { Pace } from '../pace.js';
import type { JsonObject, Scalar } from '../value/json.js';
import { shown } from '../wording.js';
import type { Plan, ReferencePlan } from './plan.js';

/** What a plan selects, before masks and references. It has the members that the plan asks for. */
export interface Answer {
  readonly count?: number;
  readonly groups?: Record<string, Group>;
  /** The rows of a summary. */
  readonly rows?: JsonObject[];
  readonly page?: {
    /** Objects with at least the paths that the plan shows. They may be the stored ones: nobody changes them. */
    readonly objects: readonly JsonObject[];
    /** The offset of the next match, while any remain. */
    readonly next: number | undefined;
    /** The last object's place in a source that is not in uuid order. */
    readonly lastPosition?: number | undefined;
  };
}

/** What all the work of one request shares. */
export interface Run {
  /** Whether a page may hold `JsonText` in place of objects. The last one has the fields that cursors need. */
  readonly asText?: boolean | undefined;
  /** Holds the request's signal. */
  readonly pace: Pace;
  /** The response's size limits. An executor charges a page's objects to it before reading them. */
  readonly allowance: Allowance;
}

/** One consistent state of the data, open for one request. */
export interface Reader {
  /** Answers a plan: scope, filter, `keep` references, then count, groups or page. */
  select(plan: Plan): Promise<Answer>;
  /**
   * Answers a reference for many parents in one pass. Each parent is given by its distinct join
   * keys, and gets its answer at the same index.
   */
  selectEach(reference: ReferencePlan, parents: readonly (readonly Scalar[])[]): Promise<Answer[]>;
  close(): void | Promise<void>;
}

/** Where one part of a plan runs, and why not in the database if it does not. */
export interface Placement {
  readonly part: string;
  readonly where: 'database' | 'process';
  readonly reason?: string;
}

/** Runs plans: over columns, over a stream of rows, or inside a database. */
export interface Executor {
  /**
   * Says that it answers every plan. One that does not is never given an expression, `any`, a summary,
   * a page with a count or a page cursor: the engine answers those from what `iterate` gives.
   */
  readonly analysis?: boolean;
  /** Says that it leaves out what fails a scope's `only`, so that the plan's filter need not repeat it. */
  readonly wholeScope?: boolean;
  /** Opens a reader for `plan` and all its references. */
  open(plan: Plan, run: Run): Promise<Reader>;
  /**
   * Every match from the page's start on, whatever its size, in order and in batches. No object
   * comes twice, and the caller may write between batches.
   */
  iterate(plan: Plan, pace: Pace): AsyncIterable<readonly JsonObject[]>;
  /** For explain, where an executor shares the work with a database. */
  placement?(plan: Plan, run: Run): Promise<Placement[]>;
}

/** The refusal of a sorted page whose `page_id` names an object that is not in scope. */
export function cursorGone(uuid: string): TrommelError {
  const message =
    `page_id ${shown(uuid)} is not in scope any more, so its place in the sort order is unknown. ` +
    'Start again, or use page_token.';
  return new TrommelError(Code.FAILED_PRECONDITION, 'CURSOR_GONE', message, { field: 'page_id' });
}
