// Writes api/current.txt from the built package: everything that programs may rely on. With --check it
// changes nothing, and fails if the committed report differs. Either way it fails if the build breaks
// anything in the other reports in api/, which are those of releases.
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createEngine } from 'trommel';
import { createHandler } from 'trommel/http';
import ts from 'typescript';
import { breaksOf } from './api-breaks.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const REPORT = 'api/current.txt';
const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
/** The declaration file of each entry point. */
const ENTRIES = Object.fromEntries(
  Object.entries(exports)
    .filter(([, target]) => target.import)
    .map(([path, target]) => [`trommel${path.slice(1)}`, target.import.types]),
);
const section = (title, lines) => `## ${title}\n\n${lines.join('\n')}\n`;

const printer = ts.createPrinter({ removeComments: true, newLine: ts.NewLineKind.LineFeed });

/** A declaration's text, with unions and inferred members sorted: their order varies between builds. */
function textOf(declaration, file) {
  const print = (node) => printer.printNode(ts.EmitHint.Unspecified, node, file);
  const sorted = (nodes) =>
    nodes
      .map((node) => [print(node), node])
      .sort(([a], [b]) => (a < b ? -1 : Number(a > b)))
      .map(([, node]) => node);
  const visit = (given) => {
    const node = ts.visitEachChild(given, visit, undefined);
    if (ts.isUnionTypeNode(node)) return ts.factory.createUnionTypeNode(sorted(node.types));
    return ts.isTypeLiteralNode(node)
      ? ts.factory.createTypeLiteralNode(sorted(node.members))
      : node;
  };
  return print(visit(declaration));
}

function typeSections() {
  const files = readdirSync('dist').filter((name) => name.endsWith('.d.ts'));
  const program = ts.createProgram(
    files.map((name) => `dist/${name}`),
    { noLib: true, types: [] },
  );
  const checker = program.getTypeChecker();
  const entries = Object.entries(ENTRIES).map(([entry, file]) => {
    const module = checker.getSymbolAtLocation(program.getSourceFile(file));
    const names = checker.getExportsOfModule(module).map(({ name }) => name);
    return section(`Exports of ${entry}`, names.sort());
  });
  // Every declaration that an export leads to is in these files, whose own names vary between builds.
  const declarations = files.flatMap((name) => {
    const file = program.getSourceFile(`dist/${name}`);
    return file.statements
      .filter((node) => !ts.isImportDeclaration(node) && !ts.isExportDeclaration(node))
      .map((node) => textOf(node, file));
  });
  return [...entries, section('Declarations', declarations.sort())];
}

/** A command's usage and flags, then those of the commands below it. */
function commandLines(words) {
  const help = execFileSync(process.execPath, ['dist/cli.cjs', ...words, '--help'], {
    encoding: 'utf8',
  });
  const firstColumn = (text) =>
    [...text.matchAll(/^ {2}(\S.*?)(?: {2}|$)/gm)].map(([, cell]) => cell);
  const flags = firstColumn(help).filter((cell) => cell.startsWith('-'));
  const below = firstColumn(/^Commands:\n(?:.+\n)+/m.exec(help)?.[0] ?? '')
    .map((cell) => cell.split(/[ |]/)[0])
    .filter((name) => name !== 'help');
  return [
    help.slice('Usage: '.length, help.indexOf('\n')),
    ...flags.sort().map((flag) => `  ${flag}`),
    ...below.sort().flatMap((name) => commandLines([...words, name])),
  ];
}

async function routeLines() {
  const engine = await createEngine();
  const handler = await createHandler(engine);
  const { paths } = await (await handler(new Request('http://localhost/openapi.json'))).json();
  await engine.close();
  const methods = (item) => Object.keys(item).filter((key) => key !== 'parameters');
  return Object.entries(paths)
    .map(([path, item]) => `${path} ${methods(item).sort().join(' ').toUpperCase()}`)
    .sort();
}

const report = [
  "# Trommel's public API. `npm run api-report` writes this file.\n",
  ...typeSections(),
  section('Commands', commandLines([])),
  section('Routes', await routeLines()),
].join('\n');

if (!process.argv.includes('--check')) writeFileSync(REPORT, report);
else if (report !== readFileSync(REPORT, 'utf8')) {
  spawnSync('diff', ['-u', REPORT, '-'], { input: report, stdio: ['pipe', 2, 2] });
  console.error('The public API has changed. Run `npm run api-report` and commit.');
  process.exitCode = 1;
}

for (const release of readdirSync('api').map((name) => `api/${name}`)) {
  if (release === REPORT) continue;
  const breaks = breaksOf(readFileSync(release, 'utf8'), report, ENTRIES);
  if (breaks.length === 0) continue;
  console.error([`This build breaks programs written for ${release}:`, ...breaks].join('\n  '));
  process.exitCode = 1;
}
