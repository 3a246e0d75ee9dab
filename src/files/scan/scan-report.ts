import type { BrokenRow } from '../failures.js';

export const FAULTS_SHOWN = 10;

/** The statistics and problems of scanning one block. */
export interface ScanReport {
  broken: number;
  /** The first few of them. */
  readonly faults: BrokenRow[];
  warning: string | undefined;
  /** Whether it has a row of the selection's kind, and the kind of some other row. */
  hasKind: boolean;
  otherKind: string | undefined;
}

export const emptyReport = (): ScanReport => ({
  broken: 0,
  faults: [],
  warning: undefined,
  hasKind: false,
  otherKind: undefined,
});
