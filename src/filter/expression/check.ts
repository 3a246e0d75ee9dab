// What the grammar cannot tell: that each call names a function, and has the right arguments.
import { parseVersion } from '../../value/version.js';
import { didYouMean, shown } from '../../wording.js';
import type { PatternAt } from '../check-literals.js';
import { filterError, type Source } from '../syntax-error.js';
import {
  conditionsOf,
  literalsOf,
  partsOf,
  subjectsOf,
  type Call,
  type Expression,
  type Filter,
} from '../tree.js';
import { FUNCTIONS, givesVersions, type Signature } from './functions.js';
import { Options } from './options.js';

/** Where each term starts in its text. For a call, also each of its options, and its closing parenthesis. */
export type Offsets = ReadonlyMap<object, readonly number[]>;

/** A condition keeps only the keys of a plain path, so they stand for it in `Offsets`. */
export const offsetKey = (term: Expression): object => (term.kind === 'path' ? term.path : term);

export class ExpressionChecker {
  /** The regular expressions met, which are checked together with a filter's own. */
  readonly patterns: PatternAt[] = [];

  /** `measures` may be called too, beside the functions. */
  constructor(
    readonly source: Source,
    readonly offsets: Offsets,
    readonly measures: ReadonlyMap<string, Signature> = new Map(),
  ) {}

  /** Refuses a term, or with `index` one of the later places that `Offsets` has for it. */
  refuse(term: Expression, problem: string, hint?: string, index = 0): never {
    throw filterError(this.source, this.offsets.get(offsetKey(term))![index]!, problem, hint);
  }

  checkFilter(filter: Filter): void {
    for (const condition of conditionsOf(filter)) {
      for (const { expression } of subjectsOf(condition)) if (expression) this.check(expression);
      if (condition.kind === 'any') this.checkFilter(condition.filter);
      if (condition.kind !== 'computed' || !givesVersions(condition.expression)) continue;
      const wrong = literalsOf(condition.test).find(
        ({ kind, text }) => kind === 'date' || kind === 'now' || !parseVersion(text),
      );
      if (!wrong) continue;
      const problem = `expected a version such as 4.17.21 to compare with, but found ${shown(wrong.text)}`;
      this.refuse(condition.expression, problem);
    }
  }

  check(expression: Expression): void {
    for (const part of partsOf(expression)) if (part.kind === 'call') this.#checkCall(part);
  }

  #checkCall(call: Call): void {
    const signature = FUNCTIONS.get(call.name) ?? this.measures.get(call.name);
    if (!signature) {
      const names = [...FUNCTIONS.keys(), ...this.measures.keys()];
      const hint = didYouMean(call.name, names).trim() || `Here there are ${names.join(', ')}.`;
      this.refuse(call, `there is no function ${shown(call.name)}`, hint);
    }
    const usage = `Write ${signature.usage}.`;
    const [least] = signature.operands ?? [1];
    if (call.operands.length < least) this.refuse(call, 'expected an argument', usage, 1);
    const options = new Options(call.options, (index, problem, hint) =>
      this.refuse(call, problem, hint || usage, index + 1),
    );
    signature.prepare?.(options);
    if (options.read < call.options.length)
      options.refuse(options.read, 'found an argument too many');
    for (const index of options.patterns) {
      this.patterns.push([call.options[index]!.text, this.offsets.get(call)![index + 1]!]);
    }
  }
}
