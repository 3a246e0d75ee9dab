import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const FENCED = /^( *)(`{3,})(\w*)(.*)\n([^]*?)^\1\2 *$/gm;

/** The fenced blocks of a page, each with the words after its language and its first line's number. */
export function blocksOf(text) {
  return Array.from(
    text.matchAll(FENCED),
    ({ 1: indent, 3: language, 4: info, 5: code, index }) => ({
      language,
      info: info.trim(),
      code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
      line: text.slice(0, index).split('\n').length + 1,
    }),
  );
}

/** Whether bash would ask for another line: after a backslash or a pipe, in quotes, or in a here-document. */
function isUnfinished(command) {
  const [, end] = /<<-?\s*['"]?(\w+)/.exec(command.replaceAll('<<<', '')) ?? [];
  if (end) return !command.endsWith(`\n${end}`);
  const unquoted = command.replace(/\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"|\s#.*/g, '_');
  return /['"]|(\\|\||&&)$/.test(unquoted);
}

/** The commands of a console block, each with the output shown below it. */
export function commandsOf({ code, line }) {
  const commands = [];
  for (const [index, text] of code.trimEnd().split('\n').entries()) {
    const last = commands.at(-1);
    if (last && isUnfinished(last.command)) last.command += `\n${text}`;
    else if (text.startsWith('$ '))
      commands.push({ command: text.slice(2), shown: [], line: line + index });
    else if (last) last.shown.push(text.trimEnd());
    else throw new Error(`The console block at line ${line} does not start with a command.`);
  }
  return commands.map(({ shown, ...rest }) => ({ ...rest, expected: shown.join('\n').trimEnd() }));
}

const proseOf = (path) => readFileSync(path, 'utf8').replace(FENCED, '');

function anchorsOf(path) {
  return Array.from(proseOf(path).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

/** The links of a page to files of the project, or headings in them, that do not exist. */
export function brokenLinks(root, page) {
  const prose = proseOf(join(root, page)).replace(/`[^`\n]*`/g, '');
  return Array.from(prose.matchAll(/\]\((?!\w+:)([^)\s]+)\)/g), ([, link]) => link)
    .filter((link) => {
      const [file, anchor] = link.split('#');
      const path = file ? join(root, dirname(page), file) : join(root, page);
      return !existsSync(path) || (anchor !== undefined && !anchorsOf(path).includes(anchor));
    })
    .map((link) => `${page}: ${link}`);
}
