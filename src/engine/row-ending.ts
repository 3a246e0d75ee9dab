import { UUID_LENGTH } from './uuid.js';

const BEFORE_UUID = ',"uuid":"';

/** What takes the place of the closing brace in a row's text: the members that it lacks, and the brace. */
export class RowEnding {
  readonly #rest: string;
  readonly #bytes: Uint8Array;

  constructor(
    readonly addsUuid: boolean,
    namespace: string | undefined,
  ) {
    this.#rest = namespace ? `,"tenant_meta":${JSON.stringify({ namespace })}}` : '}';
    this.#bytes = new TextEncoder().encode(this.text('0'.repeat(UUID_LENGTH)));
  }

  /** An added uuid is newly made and hexadecimal, so it needs no escaping. */
  text(uuid: string): string {
    return this.addsUuid ? `${BEFORE_UUID}${uuid}"${this.#rest}` : this.#rest;
  }

  /** The same in UTF-8, valid until the next call. */
  bytes(uuid: string): Uint8Array {
    const bytes = this.#bytes;
    if (!this.addsUuid) return bytes;
    for (let i = 0; i < UUID_LENGTH; i++) bytes[BEFORE_UUID.length + i] = uuid.charCodeAt(i);
    return bytes;
  }
}
