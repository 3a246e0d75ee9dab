/** How long a holder may keep others waiting. After that they proceed, and may conflict at commit. */
const LEASE_MS = 1000;

interface LockRequest {
  readonly started: Promise<void>;
  readonly ended: Promise<void>;
}

async function after({ started, ended }: LockRequest): Promise<void> {
  await started;
  let timer: ReturnType<typeof setTimeout> | undefined;
  await Promise.race([ended, new Promise((resolve) => (timer = setTimeout(resolve, LEASE_MS)))]);
  clearTimeout(timer);
}

/**
 * Queues the transactions of this process that start from the same record, so that they do not
 * conflict. It only saves retries: correctness rests on the store's conditional writes.
 */
export class KeyLocks {
  readonly #last = new Map<string, LockRequest>();

  /** Joins the queue for `key`. */
  take(key: string): { started: Promise<void>; end(): void } {
    const before = this.#last.get(key);
    let release!: () => void;
    const ended = new Promise<void>((resolve) => (release = resolve));
    const request = { started: before ? after(before) : Promise.resolve(), ended };
    this.#last.set(key, request);
    const end = (): void => {
      if (this.#last.get(key) === request) this.#last.delete(key);
      release();
    };
    return { started: request.started, end };
  }
}
