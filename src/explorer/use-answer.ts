import { useLayoutEffect, useState } from 'preact/hooks';

export interface Answer<T> {
  /** While `pending`, the answer to an earlier question, so that the page does not flicker. */
  readonly value?: T | undefined;
  readonly error?: Error | undefined;
  readonly pending: boolean;
}

/** Asks whenever `question`, as JSON, changes, and cancels the older request. Without one it asks nothing. */
export function useAnswer<T>(
  question: unknown,
  ask: (signal: AbortSignal) => Promise<T>,
): Answer<T> {
  const key = JSON.stringify(question) as string | undefined;
  const [last, setLast] = useState<{ key?: string; value?: T; error?: Error }>({});
  // A plain effect would wait for the next frame.
  useLayoutEffect(() => {
    if (key === undefined) return;
    const controller = new AbortController();
    const { signal } = controller;
    ask(signal).then(
      (value) => signal.aborted || setLast({ key, value }),
      (error: Error) => signal.aborted || setLast({ key, error }),
    );
    return () => controller.abort();
  }, [key]);
  if (key === undefined) return { pending: false };
  const pending = last.key !== key;
  return { value: last.value, error: pending ? undefined : last.error, pending };
}
