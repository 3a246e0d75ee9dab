import { fstatSync, type BigIntStats } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { invalid } from '../../errors.js';
import { shown } from '../../wording.js';
import { fileChunks, fileInput } from './disk-file.js';
import type { Input } from './input.js';
import { brokenFile, unreadable } from '../failures.js';
import { FORMAT_TABLE, formatOfName, oneOf } from '../formats/table.js';
import type { FileInput } from '../options.js';

/** Whether standard output is redirected to this file. Reading it would loop over the printed rows. */
function isOutput({ dev, ino }: BigIntStats): boolean {
  const output = fstatSync(1, { bigint: true });
  return output.isFile() && output.dev === dev && output.ino === ino;
}

/** The data files in and below a folder, in natural order, except hidden ones and the output file. */
async function filesIn(folder: string, visited: Set<string>): Promise<Input[]> {
  const real = await realpath(folder);
  if (visited.has(real)) return [];
  visited.add(real);
  const entries = await readdir(folder, { withFileTypes: true });
  const { compare } = new Intl.Collator('en', { numeric: true });
  const inputs: Input[] = [];
  for (const entry of entries.sort((a, b) => compare(a.name, b.name))) {
    const isData = formatOfName(entry.name) !== undefined;
    if (entry.name.startsWith('.') || (entry.isFile() && !isData)) continue;
    const path = join(folder, entry.name);
    const found = await stat(path, { bigint: true }).catch((error: unknown) => {
      if (isData) throw unreadable(path, error);
    });
    if (found?.isDirectory()) for (const input of await filesIn(path, visited)) inputs.push(input);
    else if (found?.isFile() && isData && !isOutput(found))
      inputs.push(fileInput(path, Number(found.size)));
  }
  return inputs;
}

async function pipeInput(
  name: string,
  start: () => AsyncIterable<Uint8Array>,
  spool: boolean,
): Promise<Input[]> {
  const { Pipe } = await import('./pipe.js');
  return [new Pipe(name, start, spool)];
}

async function inputsAt(given: FileInput, spool: boolean): Promise<Input[]> {
  if (given === '-') return pipeInput('standard input', () => process.stdin, spool);
  if (typeof given !== 'string') {
    if (typeof given?.name === 'string' && given.bytes) {
      return pipeInput(given.name, () => given.bytes, spool);
    }
    const message = `A file must be a path or { name, bytes }, not ${shown(given)}.`;
    throw invalid('INVALID_OPTION', message);
  }
  try {
    const found = await stat(given, { bigint: true });
    if (isOutput(found)) throw brokenFile(given, 'It is also the output. Write to another file.');
    if (found.isFile()) return [fileInput(given, Number(found.size))];
    if (!found.isDirectory()) return await pipeInput(given, () => fileChunks(given, 0), spool);
    const inputs = await filesIn(given, new Set());
    if (inputs.length > 0) return inputs;
    const titles = oneOf(FORMAT_TABLE.flatMap(({ titles }) => titles));
    throw brokenFile(given, `The folder holds no ${titles} file.`);
  } catch (error) {
    throw unreadable(given, error);
  }
}

/** Finds every file at once, so that a wrong path fails before anything is printed or stored. */
export async function findInputs(given: readonly FileInput[], spool: boolean): Promise<Input[]> {
  if (given.indexOf('-') !== given.lastIndexOf('-')) {
    throw invalid('INVALID_OPTION', 'Standard input ("-") can be named only once.');
  }
  const inputs: Input[][] = [];
  for (const each of given) inputs.push(await inputsAt(each, spool));
  return inputs.flat();
}
