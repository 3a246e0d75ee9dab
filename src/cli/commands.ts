// Only flags are declared here. Each command's work loads when it runs, which keeps start-up short.
import { Option, type Command } from 'commander';
import { addFileFlags, kindsOption } from './file-flags.js';
import {
  addListFlags,
  collect,
  commas,
  filterOption,
  namespaceOption,
  nowOption,
  outputOption,
  resourceOption,
  timeoutOption,
  wholeNumber,
} from './list-flags.js';

const FILES = 'files, folders, or - for standard input';
const STORE = 'sqlite:PATH, lmdb:PATH, mongodb://… or the path of a SQLite file';

const storeOption = (): Option => new Option('--db <url>', `a store: ${STORE}`);

function addOptions(command: Command, ...options: Option[]): Command {
  for (const option of options) command.addOption(option);
  return command;
}

function addQuestions(program: Command): void {
  const list = program
    .command('list')
    .description('filter, sort, count or summarise rows')
    .argument('[files...]', FILES)
    .action(async (paths, flags) => (await import('./list.js')).run(paths, flags));
  const query = program
    .command('query')
    .description('run a query with its references')
    .argument('<query>', 'a Query body or a bare query spec; flags change its outermost list')
    .argument('[files...]', FILES)
    .action(async (path, paths, flags) => (await import('./query.js')).run(path, paths, flags));
  const diff = program
    .command('diff')
    .description('list the rows that were added, removed or changed between two exports')
    .argument('<old>', 'a file, a folder, or - for standard input')
    .argument('<new>', 'the same')
    .option<string | undefined>('--key <paths>', 'what rows are matched by (default: uuid)', commas)
    .option<string | undefined>('--ignore <paths>', 'where a difference is no change', commas)
    .action(async (old, fresh, flags) => (await import('./diff.js')).run(old, fresh, flags));
  for (const command of [list, query, diff]) {
    const explain = new Option('--explain', 'show what each condition matches, not the answer');
    const store = command === diff ? [] : [storeOption()];
    addFileFlags(addListFlags(command, ...store, explain, nowOption(), kindsOption()));
    const output = command.options.find(({ short }) => short === '-o')!;
    output.choices([...output.argChoices!, 'html']);
  }
}

function addStudies(program: Command): void {
  const fields = program
    .command('fields')
    .description('show each path, its types, how often it is set and its commonest values')
    .argument('[files...]', FILES)
    .option('--top <n>', 'commonest values to show', wholeNumber, 5)
    .action(async (paths, flags) => (await import('./fields.js')).run(paths, flags));
  addOptions(fields, storeOption(), filterOption(), outputOption(), timeoutOption());
  const bench = program
    .command('bench')
    .description('time your filters on your data, as a row predicate and on each store')
    .argument('[files...]', FILES)
    .requiredOption('-f, --filter <filters...>', 'the filters to time')
    .option('--generate <n>', 'use this many made-up findings in place of files', wholeNumber)
    .option('--runs <n>', 'timed runs of each filter', wholeNumber, 20)
    .option('--mongodb <url>', 'also time this empty MongoDB database')
    .addOption(outputOption(['json', 'yaml', 'table']))
    .action(async (paths, flags) => (await import('./bench/bench.js')).run(paths, flags));
  for (const command of [fields, bench]) {
    addFileFlags(addOptions(command, resourceOption(), nowOption(), kindsOption()));
  }
}

function addExplorer(program: Command): void {
  const explore = program
    .command('explore')
    .description('look at files or a store in a browser')
    .argument('[files...]', FILES)
    .option('--port <n>', 'the port on 127.0.0.1 (default: any free one)', wholeNumber)
    .option('--no-open', 'only print the address')
    .action(async (paths, _, command) =>
      (await import('./explore/explore.js')).run(paths, command),
    );
  const options = [storeOption(), resourceOption(), namespaceOption(), nowOption(), kindsOption()];
  addFileFlags(addOptions(explore, ...options));
}

function addTransfers(program: Command): void {
  const load = program
    .command('import')
    .description('load files or SBOMs into a store, making it if need be')
    .argument('<files...>', FILES)
    .addOption(storeOption().makeOptionMandatory())
    .addOption(resourceOption())
    .addOption(namespaceOption('the namespace of rows that name none'))
    .addOption(kindsOption())
    .action(async (paths, flags) => (await import('./import.js')).run(paths, flags));
  addFileFlags(load);
  program
    .command('export')
    .description('write a store as JSON Lines, a file for each kind')
    .argument('<folder>', 'where the files go')
    .addOption(storeOption().makeOptionMandatory())
    .addOption(kindsOption())
    .action(async (folder, flags) => (await import('./export.js')).run(folder, flags));
  program
    .command('copy')
    .description('copy a whole store, private records included, to a new one')
    .argument('<source>', STORE)
    .argument('<target>', 'a store that is new or empty')
    .action(async (source, target) => (await import('./copy.js')).run(source, target));
}

const DOCUMENTS = [
  ['sbom', 'a bill of materials', ['cyclonedx', 'cyclonedx-xml', 'spdx', 'spdx-tag-value']],
  ['vex', 'the state of each vulnerability found', ['cyclonedx', 'cyclonedx-xml']],
  ['notices', 'the licences of dependencies', ['text', 'html']],
] as const;

function addDocuments(program: Command): void {
  for (const [name, what, formats] of DOCUMENTS) {
    const command = program
      .command(name)
      .description(`write ${what}, for a project or some packages`)
      .argument('[files...]', `an export or an SBOM: ${FILES}`)
      .addOption(storeOption())
      .option('--project <name>', 'its name or uuid (default: the only one)')
      .option('--repository-version <ref>', 'a branch or tag of it, in place of the main context')
      .option<string[] | undefined>(
        '--package <name>',
        'the name or uuid of a PackageVersion; repeat it for several',
        collect,
      )
      .addOption(
        new Option('--format <format>', 'what to write').choices(formats).default(formats[0]),
      )
      .option('--name <name>', 'the name of the root, with several packages')
      .option('--include-test-dependencies', 'keep test and build dependencies')
      .option('--hide-private-components', 'leave out internal dependencies')
      .action(async (paths, flags) => (await import('./make-document.js')).run(name, paths, flags));
    addOptions(
      command,
      name === 'notices'
        ? new Option('--group-by <what>', 'what the sections are').choices([
            'license',
            'dependency',
          ])
        : new Option('--component-type <type>', 'what the root is').choices([
            'application',
            'library',
          ]),
      namespaceOption('look only in and below this namespace'),
      nowOption('the time that the document gives'),
      new Option('--skip-invalid', 'go on past broken rows, and edges that lead nowhere'),
      kindsOption(),
    );
  }
}

export function addDataCommands(program: Command): void {
  addQuestions(program);
  addExplorer(program);
  addStudies(program);
  addTransfers(program);
  addDocuments(program);
}
