// Taking the answer away: as text to run elsewhere, or as a file.
import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { counted } from '../wording.js';
import { answerAs, chartAsSvg, save, type Format } from './downloads.js';
import { CopyButton, Popover } from './parts.js';
import type { KindProps } from './props.js';
import { SNIPPETS } from './snippets.js';
import { useAnswer } from './use-answer.js';

type Form = keyof typeof SNIPPETS;

function Snippets({ collection, question }: KindProps): JSX.Element {
  const [form, setForm] = useState<Form>('Command');
  const text = SNIPPETS[form](collection, question.parameters);
  return (
    <div class="snippets">
      <header class="tabs">
        {(Object.keys(SNIPPETS) as Form[]).map((each) => (
          <button key={each} class="tab" aria-pressed={each === form} onClick={() => setForm(each)}>
            {each}
          </button>
        ))}
      </header>
      <pre>{text}</pre>
      <footer>
        <p class="note">
          {form === 'curl' &&
            !question.parameters.summary &&
            'This gives one page. For the next, send its next_page_cursor as page_cursor.'}
        </p>
        <CopyButton text={text} />
      </footer>
    </div>
  );
}

const FORMATS = {
  csv: { label: 'CSV', type: 'text/csv' },
  jsonl: { label: 'JSON Lines', type: 'application/jsonl' },
};

export function Share(props: KindProps): JSX.Element {
  const { collection, question } = props;
  const { summary, select } = question.parameters;
  const name = collection.kind.toLowerCase() + (summary ? '-summary' : 's');
  const [job, setJob] = useState<{ format: Format; at: number } | undefined>(undefined);
  const [count, setCount] = useState(0);
  const { error, pending } = useAnswer(job, async (signal) => {
    const { format } = job!;
    setCount(0);
    save(
      `${name}.${format}`,
      FORMATS[format].type,
      await answerAs(format, collection, question, setCount, signal),
    );
  });
  const menu = (close: () => void): JSX.Element => {
    const chart = document.querySelector(summary ? '.chart svg' : '.histogram .drawing svg');
    const item = (label: string, detail: string, act: (() => void) | null): JSX.Element => (
      <button
        disabled={!act}
        onClick={() => {
          act!();
          close();
        }}
      >
        {label} <span class="note">{detail}</span>
      </button>
    );
    const what = summary
      ? 'the summary'
      : select
        ? 'every match, chosen columns'
        : 'every match, whole';
    return (
      <div class="menu">
        {(['csv', 'jsonl'] as const).map((format) =>
          item(FORMATS[format].label, what, () => setJob({ format, at: Date.now() })),
        )}
        {item(
          'SVG',
          summary ? 'the chart' : 'the histogram',
          chart && (() => save(`${name}.svg`, 'image/svg+xml', [chartAsSvg(chart)])),
        )}
      </div>
    );
  };
  return (
    <div class="share">
      <Popover label="Copy as">{() => <Snippets {...props} />}</Popover>
      <Popover label="Download">{menu}</Popover>
      {(pending || error) && (
        <p class="toast" role="status">
          {error
            ? `The download failed. ${error.message}`
            : `Downloading… ${counted(count, 'row')}`}
          <button class="link" onClick={() => setJob(undefined)}>
            {error ? 'Close' : 'Cancel'}
          </button>
        </p>
      )}
    </div>
  );
}
