import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import type { AddressInfo } from 'node:net';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { textOfError } from '../../errors.js';
import type { FileProgress } from '../../files/options.js';
import type { Loading } from '../../server/http/explorer-source.js';
import { createServer } from '../../server/http/node.js';
import { counted } from '../../wording.js';
import { usage } from '../failure.js';
import type { FileFlags } from '../file-flags.js';
import { withFiles } from '../input.js';
import { openEngineAt } from '../open-engine.js';
import { note, write } from '../output/streams.js';
import { checkSource } from '../source.js';
import { untilSignalled } from '../until-signalled.js';
import { exploreHandler, type Explored } from './handler.js';
import { exploredFiles, exploredStore } from './sources.js';

interface ExploreFlags extends FileFlags {
  readonly db?: string;
  readonly port?: number;
  readonly open: boolean;
}

/** A page that is waiting for the files asks again within this time, and so learns of a failure. */
const LAST_WORD_MS = 500;
const NOT_COPIED = ['db', 'port', 'open', 'resource', 'namespace'];

/** The flags that say how to read the data, as words of a command. */
function wordsOf(command: Command): string[] {
  return command.options.flatMap((option) => {
    const value: unknown = command.getOptionValue(option.attributeName());
    if (value === undefined || NOT_COPIED.includes(option.attributeName())) return [];
    if (value === true) return [option.long!];
    const texts =
      value instanceof Date
        ? [value.toISOString()]
        : typeof value === 'object' && !Array.isArray(value)
          ? Object.entries(value!).map((pair) => pair.join('='))
          : [value].flat().map(String);
    return texts.flatMap((text) => [option.long!, text]);
  });
}

async function openBrowser(address: string): Promise<void> {
  try {
    // It is an ES module, whose default export an `import` in the CommonJS build would not find.
    await (createRequire(import.meta.url)('open') as typeof import('open')).default(address);
  } catch (error) {
    note(`warning: No browser could be started: ${textOfError(error)}`);
  }
}

/** Serves the page at once, and the data when it has come, until the process is told to stop. */
async function serve(
  flags: ExploreFlags,
  load: () => Promise<Explored>,
  progress?: () => Loading,
): Promise<void> {
  let explored = progress ? undefined : await load();
  let failure: unknown;
  const secret = randomBytes(16).toString('hex');
  const server = createServer(
    exploreHandler(secret, () => {
      if (failure) throw failure;
      return explored ?? progress!();
    }),
  );
  await once(server.listen(flags.port ?? 0, '127.0.0.1'), 'listening');
  try {
    const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}/${secret}/explorer`;
    await write(`Explore at ${address}\n`);
    if (flags.open) await openBrowser(address);
    explored ??= await load().catch(async (error: unknown) => {
      failure = error;
      await sleep(LAST_WORD_MS);
      throw error;
    });
    const signalled = untilSignalled();
    note('Ready. Press Ctrl+C to stop.');
    await signalled;
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

export async function run(paths: string[], command: Command): Promise<void> {
  const flags = command.opts<ExploreFlags>();
  const given = { flags, words: wordsOf(command) };
  checkSource(paths, flags);
  if ((flags.port ?? 0) > 65_535) throw usage('--port must be 0 to 65535.');
  const { db } = flags;
  if (db !== undefined) {
    const engine = await openEngineAt(db, flags, { create: false, readOnly: true });
    return serve(flags, () => exploredStore(engine, db, given)).finally(() => engine.close());
  }
  const loading = { file: '', rows: 0, share: undefined as number | undefined };
  const onProgress = ({ file, bytes, totalBytes }: FileProgress): void => {
    loading.file = basename(file);
    loading.share = totalBytes ? bytes / totalBytes : undefined;
  };
  const status = (): string => `${counted(loading.rows, 'row')} read`;
  await withFiles(paths, flags, { spool: false, status, onProgress }, (files) => {
    const load = async (): Promise<Explored> => {
      const explored = await exploredFiles(files, paths, given, (rows) => (loading.rows = rows));
      if (files.skipped > 0) note(`Skipped ${counted(files.skipped, 'broken row')}.`);
      return explored;
    };
    return serve(flags, load, () => ({ loading }));
  });
}
