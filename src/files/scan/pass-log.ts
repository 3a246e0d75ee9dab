import { shown } from '../../wording.js';
import { brokenRowError, describeBrokenRow, type BrokenRow } from '../failures.js';
import { FAULTS_SHOWN, type ScanReport } from './scan-report.js';

export interface LogOptions {
  readonly skipInvalid: boolean;
  readonly warn: (message: string) => void;
  /** Called as the number of broken rows that a pass has skipped grows. */
  readonly onSkipped: (count: number) => void;
}

/** The warnings and broken rows of one pass, merged from reports that may arrive out of order. */
export class PassLog {
  #broken = 0;
  #first: BrokenRow[] = [];
  #mayHaveKind = false;
  #otherKind: string | undefined;

  constructor(readonly options: LogOptions) {}

  get failed(): boolean {
    return this.#broken > 0 && !this.options.skipInvalid;
  }

  add({ broken, faults, warning, hasKind, otherKind }: ScanReport): void {
    const { warn, skipInvalid, onSkipped } = this.options;
    if (warning) warn(warning);
    this.#mayHaveKind ||= hasKind;
    this.#otherKind ??= otherKind;
    if (broken === 0) return;
    this.#broken += broken;
    const all = [...this.#first, ...faults].sort((a, b) => a.position - b.position);
    this.#first = all.slice(0, FAULTS_SHOWN);
    if (skipInvalid) onSkipped(this.#broken);
  }

  /** Fails with the first broken row so far, or warns of the first few. */
  settle(): void {
    if (this.failed) throw brokenRowError(this.#first[0]!);
    for (const fault of this.#first) this.options.warn(`Skipped ${describeBrokenRow(fault)}`);
  }

  /** Ends a pass that has read everything. */
  end(kind: string | undefined): void {
    this.settle();
    if (this.#mayHaveKind || this.#otherKind === undefined) return;
    this.options.warn(
      `The files hold no row of the kind ${kind}, but some of ${shown(this.#otherKind)}.`,
    );
  }
}
