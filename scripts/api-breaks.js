// Finds what an API report has lost or narrowed since the report of a release.
import { resolve } from 'node:path';
import { typeBreaks } from './api-types.js';

/** The lines of each section, by title. */
const sectionsOf = (report) =>
  new Map(
    report
      .split(/^## /m)
      .slice(1)
      .map((section) => section.split('\n').filter(Boolean))
      .map(([title, ...lines]) => [title, lines]),
  );

/** A report as declaration files in an imaginary folder, one for each entry point. */
function declarationsOf(sections, folder) {
  const [entries, texts] = [{}, {}];
  for (const [title, names] of sections) {
    const entry = /^Exports of (.+)/.exec(title)?.[1];
    if (!entry) continue;
    entries[entry] = resolve(folder, `${entry}.d.ts`);
    texts[entries[entry]] = [
      "import { IncomingMessage, Server, ServerResponse } from 'node:http';",
      ...sections.get('Declarations'),
      `export { ${names.join(', ')} };`,
    ].join('\n');
  }
  return { entries, texts };
}

/** Each way to call a command, as text that leaves out what placeholders are named. */
function commandUses(lines) {
  let command;
  return lines.flatMap((line) => {
    const words = line.trim().split(/,? /);
    const operands = words.filter(
      (word) => /^[<[]/.test(word) && !/^\[(options|command)]$/.test(word),
    );
    const names = words.filter((word) => !/^[<[]/.test(word));
    const least = operands.filter((word) => word.startsWith('<')).length;
    // Nine stands for any number.
    const most = operands.at(-1)?.includes('...') ? 9 : operands.length;
    const counts = Array.from({ length: most - least + 1 }, (_, i) => least + i);
    if (!line.startsWith(' ')) command = names.join(' ').replace(/\|\S+/g, '');
    const calls = line.startsWith(' ') ? names.map((flag) => `${command} ${flag}`) : [command];
    return calls.flatMap((call) => counts.map((count) => call + ' <value>'.repeat(count)));
  });
}

const routeUses = (lines) =>
  lines.flatMap((line) => {
    const [path, ...methods] = line.split(' ');
    return methods.map((method) => `${method} ${path.replace(/{\w+}/g, '{}')}`);
  });

/**
 * One line for each thing that `current` breaks of `released`. `entries`, the declaration file of each
 * entry point, is read in place of the current report's types, among which two may share a name.
 */
export function breaksOf(released, current, entries) {
  const [before, after] = [released, current].map(sectionsOf);
  const lost = (title, usesOf) => {
    const kept = new Set(usesOf(after.get(title)));
    return usesOf(before.get(title))
      .filter((use) => !kept.has(use))
      .map((use) => `${use} is gone`);
  };
  const types = entries ? { entries } : declarationsOf(after, 'api/current');
  return [
    ...new Set(typeBreaks(declarationsOf(before, 'api/released'), types)),
    ...lost('Commands', commandUses),
    ...lost('Routes', routeUses),
  ];
}
