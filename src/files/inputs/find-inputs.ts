import { fstatSync, readdirSync, realpathSync, statSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { invalid } from '../../errors.js';
import { Pace } from '../../pace.js';
import { counted, shown } from '../../wording.js';
import { fileChunks, fileInput } from './disk-file.js';
import type { Input } from './input.js';
import { brokenFile, unreadable } from '../failures.js';
import { FORMAT_TABLE, formatOfName, oneOf } from '../formats/table.js';
import type { FileInput } from '../options.js';

export const STANDARD_INPUT = 'standard input';

const ARCHIVE = /\.zip$/i;
/** Hidden files, what macOS adds to archives, and the lock files of Office. */
const HIDDEN = /(?:^|\/)(?:\.(?!\.?\/)|__MACOSX(?:\/|$)|~\$)/;

function inNaturalOrder<T>(items: T[], nameOf: (item: T) => string): T[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return items.sort((a, b) => compare(nameOf(a), nameOf(b)));
}

/** Splits `FILE#PATH`, unless a file has that very name. */
export function splitSelector(given: string): [path: string, selector?: string] {
  const exists = (path: string): boolean =>
    path === '-' || statSync(path, { throwIfNoEntry: false }) !== undefined;
  for (let at = given.length; given.includes('#') && at > 0; at = given.lastIndexOf('#', at - 1)) {
    if (exists(given.slice(0, at))) return [given.slice(0, at), given.slice(at + 1) || undefined];
  }
  return [given];
}

/** Finds the inputs at paths. Its calls are synchronous: thousands of awaited ones take far longer. */
class Finder {
  /** The files of folders and archives that have no known extension. */
  readonly leftOut: string[] = [];
  readonly #output = fstatSync(1, { bigint: true });
  readonly #pace = new Pace();

  constructor(readonly spool: boolean) {}

  async inputsAt(given: FileInput): Promise<Input[]> {
    if (typeof given !== 'string') {
      if (typeof given?.name === 'string' && given.bytes) {
        return this.#unpacked(await this.#pipe(given.name, () => given.bytes));
      }
      const message = `A file must be a path or { name, bytes }, not ${shown(given)}.`;
      throw invalid('INVALID_OPTION', message);
    }
    try {
      const [path, selector] = splitSelector(given);
      const inputs = await this.#inputsAtPath(path);
      if (!selector) return inputs;
      return inputs.map((input) =>
        Object.assign(input, { selector, isMember: input.name !== path }),
      );
    } catch (error) {
      throw unreadable(given, error);
    }
  }

  async #inputsAtPath(path: string): Promise<Input[]> {
    if (path === '-') return [await this.#pipe(STANDARD_INPUT, () => process.stdin)];
    const found = statSync(path);
    if (this.#isOutput(path, found))
      throw brokenFile(path, 'It is also the output. Write to another file.');
    if (!found.isFile() && !found.isDirectory())
      return [await this.#pipe(path, () => fileChunks(path, 0))];
    const inputs = await (found.isFile()
      ? this.#unpacked(fileInput(path, found.size))
      : this.#filesIn(path, new Set()));
    if (inputs.length > 0) return inputs;
    const titles = oneOf(FORMAT_TABLE.flatMap(({ titles }) => titles));
    throw brokenFile(path, `The ${found.isFile() ? 'archive' : 'folder'} holds no ${titles} file.`);
  }

  async #pipe(name: string, start: () => AsyncIterable<Uint8Array>): Promise<Input> {
    const { Pipe } = await import('./pipe.js');
    return new Pipe(name, start, this.spool);
  }

  /** Whether standard output is redirected to this file. Reading it would loop over the printed rows. */
  #isOutput(path: string, found: Stats): boolean {
    // Big integers are slow to get, so only a file whose rounded number is the same is asked for them.
    if (found.ino !== Number(this.#output.ino) || !this.#output.isFile()) return false;
    const { dev, ino } = statSync(path, { bigint: true });
    return this.#output.ino === ino && this.#output.dev === dev;
  }

  /** The data files in and below a folder, in natural order, except hidden ones and the output file. */
  async #filesIn(folder: string, visited: Set<string>): Promise<Input[]> {
    if (visited.size === visited.add(realpathSync(folder)).size) return [];
    const inputs: Input[][] = [];
    for (const name of inNaturalOrder(readdirSync(folder), String)) {
      if (HIDDEN.test(name)) continue;
      if (this.#pace.due) await this.#pace.rest();
      const path = join(folder, name);
      const isData = formatOfName(name) !== undefined || ARCHIVE.test(name);
      let found: Stats | undefined;
      try {
        found = statSync(path);
      } catch (error) {
        if (isData) throw unreadable(path, error);
      }
      if (found && this.#isOutput(path, found)) continue;
      if (found?.isDirectory()) inputs.push(await this.#filesIn(path, visited));
      else if (!found?.isFile() || !isData) this.leftOut.push(path);
      else if (ARCHIVE.test(name)) inputs.push(await this.#unpacked(fileInput(path, found.size)));
      else inputs.push([fileInput(path, found.size)]);
    }
    return inputs.flat();
  }

  /** The data files of an archive, or else the input itself. Archives inside it are left out. */
  async #unpacked(input: Input): Promise<Input[]> {
    if (!ARCHIVE.test(input.name)) return [input];
    const { zipEntries } = await import('./zip.js');
    const entries = await zipEntries(input.name, () => input.open());
    const inputs: Input[] = [];
    for (const entry of inNaturalOrder(entries, ({ path }) => path)) {
      if (HIDDEN.test(entry.path)) continue;
      if (formatOfName(entry.path)) inputs.push({ ...entry, close: async () => input.close?.() });
      else this.leftOut.push(entry.name);
    }
    return inputs;
  }
}

/** Finds every file at once, so that a wrong path fails before anything is printed or stored. */
export async function findInputs(
  given: readonly FileInput[],
  spool: boolean,
  warn?: (message: string) => void,
): Promise<Input[]> {
  const finder = new Finder(spool);
  const inputs: Input[][] = [];
  for (const each of given) inputs.push(await finder.inputsAt(each));
  const { leftOut } = finder;
  if (leftOut.length > 0) {
    const names = leftOut.slice(0, 3).join(', ') + (leftOut.length > 3 ? ', …' : '');
    const verb = leftOut.length > 1 ? 'were' : 'was';
    warn?.(`${counted(leftOut.length, 'file')} of no known format ${verb} left out: ${names}`);
  }
  return inputs.flat();
}
