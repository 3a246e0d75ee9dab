// Answers a few questions about the sample export with the built command. `npm start` runs it.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const FINDINGS = 'examples/findings.jsonl';

/** Each question, then its command, with an inner list for each line that the command is shown on. */
const TOUR = [
  ['How severe are the findings?', ['list', FINDINGS, '--group-aggregation-paths', 'spec.level']],
  [
    'Which are the newest critical findings that have a fix?',
    ['list', FINDINGS, '-f', 'spec.level == FINDING_LEVEL_CRITICAL'],
    ['-f', 'spec.finding_tags contains FINDING_TAGS_FIX_AVAILABLE'],
    ['--sort-path', 'meta.create_time desc', '--page-size', '3'],
    ['--field-mask', 'meta.create_time,spec.target_dependency_package_name'],
  ],
  [
    'How many findings came each week?',
    ['list', FINDINGS, '--group-by-time-interval', 'week'],
    ['--group-by-time-aggregation-paths', 'meta.create_time'],
  ],
  [
    'Which projects have reachable critical findings?',
    ['query', 'examples/reachable-critical.json'],
    ['examples/projects.jsonl', FINDINGS],
  ],
  [
    'Why does this filter find nothing?',
    ['list', FINDINGS, '-f', 'spec.level == CRITICAL', '--count'],
  ],
];

const quoted = (word) => (/^[\w./,-]+$/.test(word) ? word : `'${word}'`);

for (const [question, ...lines] of TOUR) {
  const shown = lines.map((words) => words.map(quoted).join(' ')).join(' \\\n    ');
  console.log(`# ${question}\n$ trommel ${shown}`);
  const args = ['dist/cli.cjs', ...lines.flat(), '-o', 'table'];
  const { status } = spawnSync(process.execPath, args, { cwd: root, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
  console.log();
}
console.log('Open the explorer in a browser: npx trommel explore examples/*.jsonl');
console.log(`Ask your own: npx trommel fields ${FINDINGS}, or npx trommel --help`);
