/** A stored object that a page shows whole, and that nothing but a response's writer will read. */
export class JsonText {
  constructor(readonly json: string) {}
}

/**
 * The key of a read option that lets a page hold `JsonText`. Its value is the function being called,
 * so that code which wraps that function still gets objects.
 */
export const AS_TEXT = Symbol('pages as text');
