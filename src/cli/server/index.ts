// Only flags are declared here. Each command's work loads when it runs, which keeps start-up short.
import { Option, type Command } from 'commander';
import { addFileFlags, kindsOption } from '../file-flags.js';
import {
  addListFlags,
  collect,
  namespaceOption,
  outputOption,
  resourceOption,
  timeoutOption,
  wholeNumber,
} from '../list-flags.js';

const STORE = 'a store: sqlite:PATH, lmdb:PATH, mongodb://… or the path of a SQLite file';
const ROLE_NAMES = ['admin', 'read-only', 'policy-editor', 'code-scanner'];

function addOperatorCommands(program: Command): void {
  const serve = program
    .command('serve')
    .description('serve the HTTP API over files, a store, or both')
    .argument('[files...]', 'files or folders to load first')
    .option('--db <url>', `${STORE}; the default is memory`)
    .option('--port <n>', '0 picks a free port', wholeNumber, 8080)
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .addOption(namespaceOption("the first admin key's namespace, and that of rows that name none"))
    .addOption(resourceOption())
    .addOption(kindsOption())
    .option('--base-path <path>', 'serve under a prefix, such as /api')
    .option('--explorer', 'also serve the explorer, at /explorer')
    .option('--cors <origin>', 'let pages on this origin call the API; may be repeated', collect)
    .option('--proxies <n>', 'reverse proxies whose X-Forwarded-For is believed', wholeNumber)
    .option('--signing-certificate <file>', 'the X.509 certificate for tokens, as PEM')
    .option('--signing-key <file>', 'its private key, as PEM')
    .option('--sign-in <file>', 'the configuration of browser sign-in')
    .option('--key-min-days <n>', "a new key's shortest life (default: 30)", wholeNumber)
    .option('--key-max-days <n>', "a new key's longest life (default: 90)", wholeNumber)
    .option('--failed-sign-ins <n>', 'allowed a minute from one address (default: 20)', wholeNumber)
    .option('--log-retention-days <n>', 'delete older audit and authentication logs', wholeNumber)
    .option('--limit <name=n>', 'change a limit of the server; may be repeated', collect)
    .option('--expire', 'each hour, delete expired keys and objects past will_be_deleted_at')
    .option('--quiet', 'leave requests out of the log')
    .action(async (paths, flags) => (await import('./serve.js')).run(paths, flags));
  addFileFlags(serve);
  program
    .command('key')
    .description('make an API key in a store, and its tenant if need be')
    .requiredOption('--db <url>', STORE)
    .addOption(namespaceOption('where the key holds, and below').makeOptionMandatory())
    .option('--name <name>', "the key's name; the default is its role")
    .addOption(new Option('--role <role>', 'what it may do').choices(ROLE_NAMES).default('admin'))
    .option('--days <n>', 'how long it lasts', wholeNumber, 90)
    .option('--no-propagate', 'leave out the namespaces below')
    .addOption(outputOption())
    .action(async (flags) => (await import('./key.js')).run(flags));
}

function addCredentialFlags(command: Command): Command {
  const options = [
    new Option('--api <url>', "the server's base address"),
    new Option('--token <token>', 'a bearer token').conflicts(['apiKey', 'apiSecret']),
    new Option('--api-key <key>', 'an API key'),
    new Option('--api-secret <secret>', "the key's secret"),
    new Option('--profile <name>', 'a profile in the config file').env('TROMMEL_PROFILE'),
    new Option('--header <header>', 'also send "Name: value"; may be repeated').argParser(collect),
  ];
  for (const option of options) command.addOption(option.helpGroup('Server:'));
  return command;
}

function addApiCommands(program: Command): void {
  const api = program.command('api').description('call a server, such as trommel serve');
  const verb = (name: 'list' | 'get' | 'create' | 'update' | 'delete', help: string): Command => {
    const command = api.command(name).description(help);
    if (name === 'list') addListFlags(command);
    else {
      const options = [resourceOption(), namespaceOption(), outputOption(), timeoutOption()];
      for (const option of options) command.addOption(option);
    }
    return addCredentialFlags(command.addOption(kindsOption())).action(async (flags) =>
      (await import('./api.js')).run(name, flags),
    );
  };
  const chosen = (command: Command): Command =>
    command
      .addOption(new Option('--uuid <uuid>', 'the object').conflicts('name'))
      .option('--name <name>', 'the one object with this meta.name');
  const data = 'the body as JSON, @FILE, or - for standard input';
  verb('list', 'filter, sort, count or group objects');
  chosen(verb('get', 'show one object')).option('--field-mask <paths>', 'show only these paths');
  verb('create', 'create an object, or run a query with -r Query').requiredOption(
    '-d, --data <json>',
    data,
  );
  chosen(verb('update', 'change an object'))
    .requiredOption('-d, --data <json>', data)
    .option('--field-mask <paths>', 'change only these paths')
    .option('--force', "skip the kind's schema");
  chosen(verb('delete', 'delete an object')).option('--force', 'with all that a Namespace holds');
}

function addSessionCommands(program: Command): void {
  const methods = ['google', 'github', 'gitlab', 'email', 'sso'];
  const browser = new Option('--browser [method]', 'sign in with a browser, and paste the token');
  const login = program
    .command('login')
    .description('check credentials and store them')
    .addOption(namespaceOption('the namespace to use when -n is left out'))
    .addOption(browser.choices(methods).conflicts(['token', 'apiKey', 'apiSecret']))
    .option('--email <address>', 'for --browser email')
    .option('--tenant <name>', 'for --browser sso')
    .action(async (flags) => (await import('./login.js')).login(flags));
  const token = program
    .command('token')
    .description('print a bearer token')
    .action(async (flags) => (await import('./login.js')).printToken(flags));
  for (const command of [login, token]) addCredentialFlags(command.addOption(timeoutOption()));
}

export function addServerCommands(program: Command): void {
  addOperatorCommands(program);
  addApiCommands(program);
  addSessionCommands(program);
}
