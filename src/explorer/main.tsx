// The start of the page: it waits for the files or for a sign-in, and then shows the data.
import { render, type JSX } from 'preact';
import { useEffect, useErrorBoundary, useState } from 'preact/hooks';
import type { Loading } from '../server/http/explorer-source.js';
import { counted } from '../wording.js';
import { needsSignIn, pause, readSource } from './api.js';
import { App } from './app.js';
import { Failure } from './parts.js';
import { SignIn } from './sign-in.js';
import { useAnswer } from './use-answer.js';

const POLL_MS = 150;

function Progress({ loading }: Partial<Loading>): JSX.Element {
  return (
    <div class="card loading" role="status" aria-busy="true">
      <h1>{loading?.file ? `Reading ${loading.file}` : 'Loading'}</h1>
      {loading?.share === undefined ? (
        <progress key="unknown" />
      ) : (
        <progress value={loading.share} />
      )}
      <p class="note">{loading && `${counted(loading.rows, 'row')} so far`}</p>
    </div>
  );
}

function Page(): JSX.Element {
  const [session, setSession] = useState(0);
  const [progress, setProgress] = useState<Loading | undefined>(undefined);
  useEffect(() => addEventListener('session', () => setSession((count) => count + 1)), []);
  const { value, error, pending } = useAnswer(session, async (signal) => {
    for (;;) {
      const source = await readSource(signal);
      if (!('loading' in source)) return source;
      setProgress(source);
      await pause(POLL_MS, signal);
    }
  });
  const [fault, recover] = useErrorBoundary() as [Error | undefined, () => void];
  useEffect(() => addEventListener('popstate', recover), []);
  if (fault)
    return (
      <div class="card">
        <Failure title="This view could not be drawn. Go back to leave it." error={fault} />
      </div>
    );
  if (pending) return <Progress {...progress} />;
  if (!error) return <App source={value!} />;
  if (needsSignIn(error)) return <SignIn refusal={error} />;
  return (
    <div class="card">
      <Failure title="The data could not be read" error={error} />
    </div>
  );
}

render(<Page />, document.body.appendChild(document.createElement('div')));
