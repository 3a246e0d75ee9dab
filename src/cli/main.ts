import { Command, CommanderError } from 'commander';
import { VERSION } from '../version.js';
import { addDataCommands } from './commands.js';
import { exitStatusOf, messageOf } from './failure.js';
import { warnOfReplacedValues } from './idle-flags.js';
import { isClosedPipe, note, showStatus } from './output/streams.js';
import { addServerCommands } from './server/index.js';

async function run(): Promise<number> {
  const program = new Command('trommel')
    .description('Filter, sort, group and join JSON resources, in exported files or in a store.')
    .version(VERSION)
    .showHelpAfterError('Add --help to see what the command takes.')
    .exitOverride();
  addDataCommands(program);
  // Their many flags would delay every question.
  if (!program.commands.some((each) => each.name() === process.argv[2])) addServerCommands(program);
  warnOfReplacedValues(program);
  try {
    await program.parseAsync();
    return 0;
  } catch (error) {
    // Commander has printed its own message, or the help that was asked for.
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
    if (isClosedPipe(error)) return 0;
    note(`error: ${messageOf(error)}`);
    return exitStatusOf(error);
  } finally {
    showStatus('');
  }
}

// A failed write of the answer rejects where it was made, and a lost note harms nothing.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

// Work that is left waiting for ever ends the process too, and must not pass for success.
process.exitCode = 1;
void run().then((status) => (process.exitCode = status));
