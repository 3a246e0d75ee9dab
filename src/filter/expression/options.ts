import { UTC, zoneNamed, zoneNames, type Zone } from '../../value/zone.js';
import { didYouMean, shown } from '../../wording.js';
import type { Literal } from '../tree.js';
import { constantOf } from './arithmetic.js';

/** Refuses the option at an index, which is past the last if one is missing. */
export type RefuseOption = (index: number, problem: string, hint?: string) => never;

/** Reads, in order, the arguments of a call that are the same for every row. */
export class Options {
  /** How many have been read. */
  read = 0;
  /** The indexes of those that are regular expressions. */
  readonly patterns: number[] = [];

  constructor(
    readonly given: readonly Literal[],
    readonly refuse: RefuseOption,
  ) {}

  /** The next option, as `parse` reads it. `known` are the words to suggest. */
  next<T>(
    expected: string,
    parse: (text: string) => T | undefined,
    known?: () => readonly string[],
  ): T {
    const text = this.given[this.read]?.text;
    const value = text === undefined ? undefined : parse(text);
    if (value !== undefined) return (this.read++, value);
    if (text === undefined) return this.refuse(this.read, `expected ${expected}`);
    const hint = known && didYouMean(text, known()).trim();
    return this.refuse(this.read, `expected ${expected}, but found ${shown(text)}`, hint);
  }

  word<Word extends string>(words: readonly Word[]): Word {
    const find = (text: string): Word | undefined =>
      words.find((word) => word === text.toLowerCase());
    return this.next(`one of ${words.join(', ')}`, find, () => words);
  }

  /** A number, or a duration in seconds, that passes a test. */
  number(expected: string, passes: (number: number) => boolean): number {
    return this.next(expected, (text) => {
      const number = Number(constantOf(text));
      return passes(number) ? number : undefined;
    });
  }

  pattern(): string {
    this.patterns.push(this.read);
    return this.next('a regular expression', (text) => text);
  }

  /** UTC, if there is no further option. */
  zone(): Zone {
    if (this.read === this.given.length) return UTC;
    return this.next('a time zone such as Europe/Berlin', zoneNamed, zoneNames);
  }
}
