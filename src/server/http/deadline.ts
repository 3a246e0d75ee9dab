import { Code, invalid, throwIfAborted, TrommelError } from '../../errors.js';
import { shown } from '../../wording.js';
import { timerMs } from './server-limits.js';

function secondsOf(header: string | null): number {
  if (!header) return 0;
  if (/^(?:\d+(?:\.\d*)?|\.\d+)$/.test(header)) return Number(header);
  const message = `Request-Timeout must be a number of seconds, not ${shown(header)}.`;
  throw invalid('INVALID_PARAMETER', message, { field: 'Request-Timeout' });
}

/**
 * Runs `work` with a signal that aborts when the client leaves or its `Request-Timeout` passes. With
 * `abandon`, the timeout is reported on time even if the work is stuck waiting for a store.
 */
export async function withDeadline<T>(
  request: Request,
  abandon: boolean,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const seconds = secondsOf(request.headers.get('request-timeout'));
  if (seconds === 0) return work(request.signal);
  throwIfAborted(request.signal);
  const controller = new AbortController();
  const leave = (): void => controller.abort(request.signal.reason);
  let timer: NodeJS.Timeout | undefined;
  request.signal.addEventListener('abort', leave);
  try {
    return await new Promise<T>((resolve, reject) => {
      const expire = (): void => {
        const message = `The request took longer than its Request-Timeout of ${seconds} s.`;
        controller.abort(new TrommelError(Code.DEADLINE_EXCEEDED, 'TIMEOUT', message));
        if (abandon) reject(controller.signal.reason as Error);
      };
      timer = setTimeout(expire, timerMs(seconds));
      work(controller.signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    request.signal.removeEventListener('abort', leave);
  }
}
