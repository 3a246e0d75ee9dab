import { counted, figure, shown } from '../wording.js';

/** The documents of one file that have something at a row path, and those that have not. */
export interface DocumentTally {
  found: number;
  missing: number;
  /** Row paths that one of the latter does have. */
  likely: string[];
}

/** The options that have no effect unless the data has what they name. */
type NamingOption = 'carry' | 'columnTypes' | 'headerLine';

/** The line and the sample value, in which the same warning differs from file to file. */
const PARTICULARS = /^(?::\d+)?: (?:"(?:[^"\\]|\\.)*")?/;

function missingRowsWarning(path: string, tallies: readonly DocumentTally[]): string | undefined {
  const missing = tallies.reduce((sum, tally) => sum + tally.missing, 0);
  const all = tallies.reduce((sum, tally) => sum + tally.found, missing);
  if (missing === 0) return undefined;
  const count = `${figure(missing)} of ${counted(all, 'document')} had nothing at the row path ${path}.`;
  const likely = missing < all ? [] : [...new Set(tallies.flatMap((tally) => tally.likely))];
  return likely.length > 0 ? `${count} Likely paths: ${likely.slice(0, 5).join(', ')}.` : count;
}

/** Gives each warning once. Those that count files or documents wait for the end of a call. */
export class Warnings {
  readonly #give: ((message: string) => void) | undefined;
  readonly #given = new Set<string>();
  readonly #files = new Set<string>();
  readonly #held = new Map<string, { message: string; files: Set<string> }>();
  readonly #tallies = new Map<string, Map<string, DocumentTally>>();
  readonly #unseen: Record<NamingOption, Map<string, string>> = {
    carry: new Map(),
    columnTypes: new Map(),
    headerLine: new Map(),
  };

  constructor(give: ((message: string) => void) | undefined) {
    this.#give = give;
  }

  /** Names a file that will be read, so that warnings which start with its name can be merged. */
  addFile(name: string): void {
    this.#files.add(name);
  }

  readonly warn = (message: string): void => {
    for (let at = 0; this.#files.size > 1 && (at = message.indexOf(':', at + 1)) > 0;) {
      const file = message.slice(0, at);
      if (!this.#files.has(file)) continue;
      const topic = message.slice(at).replace(PARTICULARS, '');
      if (!this.#held.get(topic)?.files.add(file))
        this.#held.set(topic, { message, files: new Set([file]) });
      return;
    }
    this.#once(message, message);
  };

  /** A fresh tally, which replaces that of an earlier pass over the file. */
  tally(path: string, file: string): DocumentTally {
    const tally = { found: 0, missing: 0, likely: [] };
    if (!this.#tallies.get(path)?.set(file, tally))
      this.#tallies.set(path, new Map([[file, tally]]));
    return tally;
  }

  /** Gives `message` at the end of the first call, unless `saw` has had the name by then. */
  expect(option: NamingOption, name: string, message: string): void {
    this.#unseen[option].set(name, message);
  }

  saw(option: NamingOption, name: string): void {
    this.#unseen[option].delete(name);
  }

  replaced(what: string, name: string): void {
    this.warn(`${what} replaced the field ${shown(name)} that a row had of its own.`);
  }

  /** Ends a call. After a failure, what has not been seen may still be there. */
  flush(succeeded: boolean): void {
    for (const [topic, { message, files }] of this.#held) {
      this.#once(
        topic,
        files.size > 1 ? `${message} (in ${counted(files.size, 'file')})` : message,
      );
    }
    if (!succeeded) return;
    for (const [path, tallies] of this.#tallies) {
      const message = missingRowsWarning(path, [...tallies.values()]);
      if (message) this.#once(`row path ${path}`, message);
    }
    for (const unseen of Object.values(this.#unseen)) {
      for (const message of unseen.values()) this.#once(message, message);
    }
  }

  #once(topic: string, message: string): void {
    if (this.#given.size < this.#given.add(topic).size) this.#give?.(message);
  }
}
