import type { ComponentChildren, JSX } from 'preact';
import { counted } from '../wording.js';
import type { KindProps } from './props.js';

/** The bar over an answer: its two forms, the number of matches, and the form's own controls. */
export function Tabs({
  view,
  change,
  total,
  children,
}: KindProps & { total: number | undefined; children?: ComponentChildren }): JSX.Element {
  const isSummary = view.tab === 'summary';
  return (
    <header class="tabs">
      <button
        class="tab"
        id="rows-tab"
        aria-pressed={!isSummary}
        onClick={() => change({ tab: undefined })}
      >
        Rows
      </button>
      <button
        class="tab"
        id="summary-tab"
        aria-pressed={isSummary}
        onClick={() => change({ tab: 'summary' })}
      >
        Summary
      </button>
      <span class="total" role="status">
        {total !== undefined && counted(total, 'row')}
      </span>
      {children}
    </header>
  );
}
