import { DAY_MS } from './time.js';

const MOST_DAYS = 16_384;
const MOST_ZONES = 32;

/** A time zone. A local time is the milliseconds that a clock there shows, read as if it were UTC. */
export class Zone {
  /** The offset at the start of each UTC day met, since asking `Intl` takes microseconds. */
  readonly #offsets = new Map<number, number>();

  constructor(readonly format?: Intl.DateTimeFormat) {}

  /** Local time less UTC, at a moment. */
  offsetAt(ms: number): number {
    if (!this.format) return 0;
    const day = Math.floor(ms / DAY_MS);
    const offset = this.#offsetOn(day);
    return offset === this.#offsetOn(day + 1) ? offset : this.#ask(ms);
  }

  /** The moment of a local time: the first if it occurs twice, and past the gap if it is skipped. */
  utcOf(local: number): number {
    const [before, after] = [this.offsetAt(local - DAY_MS), this.offsetAt(local + DAY_MS)];
    const changed =
      before !== after &&
      this.offsetAt(local - before) !== before &&
      this.offsetAt(local - after) === after;
    return local - (changed ? after : before);
  }

  /** The moment at which the clocks first reach a local time: the end of the gap if it is skipped. */
  firstReaching(local: number): number {
    let late = this.utcOf(local);
    const offset = this.offsetAt(late);
    // The two differ only for a skipped time, and then the clocks changed between them.
    for (let early = local - offset; late - early > 1;) {
      const middle = Math.floor((early + late) / 2);
      if (this.offsetAt(middle) === offset) late = middle;
      else early = middle;
    }
    return late;
  }

  #offsetOn(day: number): number {
    let offset = this.#offsets.get(day);
    if (offset === undefined) {
      if (this.#offsets.size === MOST_DAYS) this.#offsets.clear();
      this.#offsets.set(day, (offset = this.#ask(day * DAY_MS)));
    }
    return offset;
  }

  #ask(ms: number): number {
    const offset = /GMT([+\u2212-])(\d\d):(\d\d)(?::(\d\d))?/.exec(this.format!.format(ms));
    if (!offset) return 0;
    const [, sign, hours, minutes, seconds = 0] = offset;
    const size = (Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds);
    return size * (sign === '+' ? 1000 : -1000);
  }
}

export const UTC = new Zone();

const zones = new Map<string, Zone>();

/** The zone with an IANA name, or nothing if there is none. */
export function zoneNamed(name: string): Zone | undefined {
  // Newer releases of Node also take an offset, and the answer must not depend on the release.
  if (!/^[a-z]/i.test(name)) return undefined;
  if (!zones.has(name)) {
    if (zones.size === MOST_ZONES) zones.clear();
    try {
      const options = { timeZone: name, timeZoneName: 'longOffset' } as const;
      zones.set(name, new Zone(new Intl.DateTimeFormat('en-US', options)));
    } catch {
      return undefined;
    }
  }
  return zones.get(name);
}

export const zoneNames = (): string[] => ['UTC', ...Intl.supportedValuesOf('timeZone')];
