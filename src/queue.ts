/** Runs tasks one at a time, in the order given. One that fails does not stop the next. */
export class Queue {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(task: () => T | Promise<T>): Promise<T> {
    const result = this.#last.then(task);
    this.#last = result.catch(() => {});
    return result;
  }

  /** Waits for the tasks given so far. */
  async settled(): Promise<void> {
    await this.#last;
  }
}
