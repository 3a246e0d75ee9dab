// Decides when a request may run. What a read costs cannot be told from its text, so each starts as
// light, and turns heavy once it has used much time or memory. If there is no room for another heavy
// read then, it is dropped and started again in its turn, so that a queued read holds nothing.
import { Code, TrommelError } from '../../errors.js';
import { setMeter, type Meter } from '../../pace.js';
import { Budget, busy, type Share } from './budget.js';
import { MiB, type ServerLimits } from './server-limits.js';

/** A read is light while it has used no more slices of the thread, and gathered no more bytes. */
const LIGHT_SLICES = 5;
const LIGHT_BYTES = 4 * MiB;
/** Light reads wait only briefly, so their queue is this many times as long. */
const LIGHT_QUEUE = 8;
/** A heavy read's share, while its size is unknown. Later it holds its fraction of the largest. */
const WHOLE = 1024;
/** Large bodies may hold this much at once, for each heavy read that is allowed. */
const BODY_BYTES = 16 * MiB;

export function responseTooLarge({ maxResponseBytes }: ServerLimits, advice: string): TrommelError {
  const message = `The response would hold more than ${maxResponseBytes} bytes (limit maxResponseBytes). ${advice}`;
  return new TrommelError(Code.RESOURCE_EXHAUSTED, 'RESPONSE_TOO_LARGE', message);
}

/** The budgets that all the requests of one handler share. */
export class Admission {
  readonly light: Budget;
  readonly heavy: Budget;
  readonly bodies: Budget;

  constructor(readonly limits: ServerLimits) {
    const { lightReads, heavyReads, queueLength, queueSeconds } = limits;
    this.light = new Budget(lightReads, LIGHT_QUEUE * queueLength, queueSeconds);
    this.heavy = new Budget(WHOLE * heavyReads, queueLength, queueSeconds);
    this.bodies = new Budget(BODY_BYTES * heavyReads, queueLength, queueSeconds);
  }
}

/** What one request holds of the budgets, until `end`. */
export class Ticket implements Meter {
  caller = '';
  #light: Share | undefined;
  #heavy: Share | undefined;
  #body: Share | undefined;
  #slices = 0;
  #bytes = 0;
  #turnedAway = false;
  #ended = false;

  constructor(readonly admission: Admission) {}

  /** Waits until there is room for a large body. */
  async admitBody(bytes: number, signal: AbortSignal): Promise<void> {
    this.#body = await this.admission.bodies.take(bytes, this.caller, signal);
  }

  /** Waits until there is room for heavy work that cannot be started again. */
  async admitHeavy(signal: AbortSignal): Promise<void> {
    this.#heavy = await this.admission.heavy.take(WHOLE, this.caller, signal);
  }

  /** Runs a read in its turn, perhaps twice. A read of a `single` object starts without waiting. */
  async read<T>(signal: AbortSignal, single: boolean, work: () => Promise<T>): Promise<T> {
    const { light } = this.admission;
    if (!single) this.#light = light.tryTake(1) ?? (await light.take(1, this.caller, signal));
    return this.#metered(signal, this, work);
  }

  /**
   * Runs a write of one transaction. It turns heavy only by the size of the objects that it finds stored,
   * which is known before its commit, so that it too can be started again.
   */
  write<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const hold = (bytes: number): void => void (bytes > LIGHT_BYTES && this.#turnHeavy());
    return this.#metered(signal, { slice() {}, hold }, work);
  }

  async #metered<T>(signal: AbortSignal, meter: Meter, work: () => Promise<T>): Promise<T> {
    setMeter(signal, meter);
    try {
      // The refusal is not kept during the wait, since its stack holds what the work had read.
      const first = await work().then(
        (result) => ({ result }),
        (error: unknown) => {
          if (!this.#turnedAway) throw error;
        },
      );
      if (first) return first.result;
      this.#light?.shrink(0);
      this.#heavy ??= await this.admission.heavy.take(WHOLE, this.caller, signal);
      this.#bytes = 0;
      return await work();
    } finally {
      setMeter(signal, undefined);
      this.#light?.shrink(0);
    }
  }

  slice(): void {
    if (++this.#slices > LIGHT_SLICES) this.#turnHeavy();
  }

  hold(bytes: number): void {
    this.checkSize((this.#bytes += bytes));
  }

  /** Takes note that the response has at least this many bytes. */
  checkSize(bytes: number): void {
    const { limits } = this.admission;
    if (bytes > limits.maxResponseBytes)
      throw responseTooLarge(limits, 'Use a mask or a smaller page.');
    if (bytes > LIGHT_BYTES) this.#turnHeavy();
  }

  /** The work is done, and only a response of this size is held from now on. */
  keep(bytes: number): void {
    this.#heavy?.shrink(Math.ceil((WHOLE * bytes) / this.admission.limits.maxResponseBytes));
  }

  end(): void {
    this.#ended = true;
    this.#heavy?.shrink(0);
    this.#body?.shrink(0);
  }

  #turnHeavy(): void {
    // A read that its timeout has abandoned runs on until it next looks at its signal.
    if (this.#ended) throw busy();
    if ((this.#heavy ??= this.admission.heavy.tryTake(WHOLE))) return this.#light?.shrink(0);
    this.#turnedAway = true;
    throw busy();
  }
}
