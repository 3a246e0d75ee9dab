import { put, type Json, type JsonObject } from '../value/json.js';
import { parseJson } from '../value/parse-json.js';
import type { Path } from '../value/path.js';
import { BROKEN, CLOSE_OBJECT, COLON, COMMA, OPEN_OBJECT, QUOTE } from './json-bytes.js';
import { JsonCheck } from './json-check.js';

/** A key on the way to some wanted value. */
class Step {
  readonly bytes: Buffer;
  /** The next steps, by the length of their keys, which rules out most keys at once. */
  readonly next: Step[][] = [];
  /** `whole`: a path ends here. `stop`: a row with this key is not for projection. */
  role: 'through' | 'whole' | 'stop' = 'through';
  /** The last string that was read here. Rows often repeat it, and comparing beats decoding. */
  last = '';

  constructor(readonly key: string) {
    this.bytes = Buffer.from(key);
  }

  add(path: Path, role: 'whole' | 'stop', depth = 0): void {
    const key = path[depth];
    if (key === undefined) this.role = role;
    // A lone surrogate has no UTF-8, so only an escaped key can equal it.
    else if (!/\p{Cs}/u.test(key)) {
      const length = Buffer.byteLength(key);
      while (this.next.length <= length) this.next.push([]);
      const steps = this.next[length]!;
      const step =
        steps.find((other) => other.key === key) ?? steps[steps.push(new Step(key)) - 1]!;
      step.add(path, role, depth + 1);
      if (role === 'stop' && this.role === 'whole') this.role = role;
    }
  }
}

function stepAt(from: Step, bytes: Buffer, start: number, length: number): Step | undefined {
  if (length >= from.next.length) return undefined;
  const steps = from.next[length]!;
  for (let s = 0; s < steps.length; s++) {
    const key = steps[s]!.bytes;
    let i = 0;
    while (i < length && key[i] === bytes[start + i]) i++;
    if (i === length) return steps[s];
  }
  return undefined;
}

/** Whether bytes are the ASCII of a text. It starts at the end, where enums and ids differ. */
function spells(bytes: Buffer, start: number, end: number, text: string): boolean {
  if (text.length !== end - start) return false;
  for (let i = text.length - 1; i >= 0; i--) {
    const byte = bytes[start + i]!;
    if (byte !== text.charCodeAt(i) || byte > 0x7f) return false;
  }
  return true;
}

/**
 * Reads only some paths of a row, and checks the rest without building it. At those paths the result
 * is what `parseJson` gives. A list on the way is read whole.
 */
export class Projection {
  readonly #root = new Step('');
  #json!: JsonCheck;

  /** A row that has one of the `stops` is not projected. */
  constructor(paths: readonly Path[], stops: readonly Path[]) {
    for (const path of paths) this.#root.add(path, 'whole');
    for (const path of stops) this.#root.add(path, 'stop');
  }

  start(bytes: Buffer): void {
    this.#json = new JsonCheck(bytes);
  }

  /** Nothing for a row that must be parsed whole: a broken one, or one with an escaped key. */
  read(start: number, end: number): JsonObject | undefined {
    const row = {};
    return this.#object(start, this.#root, row, 1) === end ? row : undefined;
  }

  #object(at: number, from: Step, into: JsonObject, depth: number): number {
    const json = this.#json;
    const { bytes } = json;
    if (bytes[(at = json.space(at + 1))] === CLOSE_OBJECT) return at + 1;
    for (;;) {
      const keyAt = at + 1;
      json.escaped = false;
      if (bytes[at] !== QUOTE || (at = json.string(at)) < 0 || json.escaped) return BROKEN;
      const step = stepAt(from, bytes, keyAt, at - 1 - keyAt);
      if (bytes[(at = json.space(at))] !== COLON) return BROKEN;
      at = json.space(at + 1);
      if (step) at = this.#member(at, step, into, depth);
      else at = bytes[at] === QUOTE ? json.string(at) : json.value(at, depth);
      if (at < 0) return BROKEN;
      if (bytes[(at = json.space(at))] !== COMMA)
        return bytes[at] === CLOSE_OBJECT ? at + 1 : BROKEN;
      at = json.space(at + 1);
    }
  }

  /** A repeated key replaces the earlier value, as it does in `JSON.parse`. */
  #member(at: number, step: Step, into: JsonObject, depth: number): number {
    const json = this.#json;
    const { bytes } = json;
    if (step.role === 'stop') return BROKEN;
    if (step.role === 'through' && bytes[at] === OPEN_OBJECT) {
      const inner = {};
      put<Json>(into, step.key, inner);
      return this.#object(at, step, inner, depth + 1);
    }
    const end = json.value(at, depth);
    if (end < 0) return BROKEN;
    if (bytes[at] !== QUOTE || json.escaped) {
      put(into, step.key, parseJson(bytes.toString('utf8', at, end)));
    } else {
      if (!spells(bytes, at + 1, end - 1, step.last))
        step.last = bytes.toString('utf8', at + 1, end - 1);
      put<Json>(into, step.key, step.last);
    }
    return end;
  }
}
