// Everything that is shown of one kind in one namespace.
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { splitList } from '../value/path.js';
import { whenIdle } from './api.js';
import { Editor } from './editor.js';
import { Fields } from './fields.js';
import { Warnings } from './hints.js';
import { Histogram } from './histogram.js';
import { Failure, IconButton, Waiting } from './parts.js';
import type { KindProps } from './props.js';
import { questionOf } from './question.js';
import { Rows } from './rows.js';
import { categoriesIn, sampleOf, usualColumns, type Sample } from './sample.js';
import { Share } from './share.js';
import { Summary } from './summary.js';
import { useAnswer } from './use-answer.js';

type Given = Pick<KindProps, 'collection' | 'view' | 'change'>;

function exampleFor(sample: Sample): string {
  const field = sample.fields.find(({ path }) => path === categoriesIn(sample)[0]);
  const example = field?.top[0]
    ? `, such as ${field.path} == ${JSON.stringify(field.top[0].value)}`
    : '';
  return `Filter${example}`;
}

function Sampled({ sample, ...given }: Given & { sample: Sample }): JSX.Element {
  const { collection, view, change } = given;
  const { filter } = view;
  const filtered = useAnswer(filter || undefined, async (signal) => {
    await whenIdle(signal);
    return sampleOf(collection, filter, signal);
  });
  const matches = filter
    ? { ...filtered, value: filtered.value ?? (filtered.pending ? sample : undefined) }
    : { value: sample, pending: false };
  const fields = useMemo(() => {
    const known = new Set(sample.fields.map(({ path }) => path));
    return [
      ...sample.fields,
      ...(filtered.value?.fields ?? []).filter(({ path }) => !known.has(path)),
    ];
  }, [filtered.value]);
  const columns = useMemo(
    () => (view.columns ? splitList(view.columns) : usualColumns(sample)),
    [view.columns],
  );
  const props = { ...given, sample, fields, columns, question: questionOf(view, sample) };
  return (
    <>
      <main>
        <div class="filter-bar" role="search">
          <Editor
            id="filter"
            label="Filter"
            example={exampleFor(sample)}
            syntax="filter"
            collection={collection}
            fields={fields}
            value={filter ?? ''}
            onSubmit={(text) => change({ filter: text || undefined })}
          />
          {filter && (
            <IconButton
              icon="close"
              label="Clear the filter"
              onClick={() => change({ filter: undefined })}
            />
          )}
          <Share {...props} />
        </div>
        <Histogram {...props} />
        {view.tab === 'summary' ? <Summary {...props} /> : <Rows {...props} />}
        <Warnings {...props} />
      </main>
      <Fields {...props} matches={matches} />
    </>
  );
}

export function KindView(props: Given): JSX.Element {
  const { collection } = props;
  const { value, error } = useAnswer(collection.kind, (signal) =>
    sampleOf(collection, undefined, signal),
  );
  if (value) return <Sampled {...props} sample={value} />;
  return <main>{error ? <Failure error={error} /> : <Waiting>Reading the fields…</Waiting>}</main>;
}
