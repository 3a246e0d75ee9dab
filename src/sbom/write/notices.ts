// A report of licence notices, in plain text or HTML.
import { compareText } from '../../value/text.js';
import { titleOf } from '../component.js';
import type { Notice } from '../read/notices.js';
import { addTo } from '../values.js';
import { escapeText, oneLine, withoutControls, type Draft } from './text.js';

const UNKNOWN = 'No known licence';

/** How the parts of a report look. */
interface Layout {
  start(title: string): string;
  heading(text: string): string;
  /** A line about a dependency, with others below it. */
  entry(line: string, details: readonly string[]): string;
  licenseText(text: string): string;
  readonly end: string;
}

export const PLAIN: Layout = {
  start: (title) => `${oneLine(title)}\n`,
  heading: (text) => `\n${'='.repeat(80)}\n${oneLine(text)}\n${'='.repeat(80)}\n\n`,
  entry: (line, details) => `${[line, ...details].map(oneLine).join('\n  ')}\n`,
  // Indented, so that no text can pass for a heading.
  licenseText: (text) =>
    `\n${withoutControls(text)
      .replace(/\r\n?/g, '\n')
      .trimEnd()
      .replace(/^(?=.)/gm, '    ')}\n\n`,
  end: '',
};

export const HTML: Layout = {
  start: (title) =>
    `<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n<title>${escapeText(title)}</title>\n` +
    '<style>body{font-family:sans-serif;max-width:60em;margin:2em auto}pre{white-space:pre-wrap}</style>\n' +
    `</head>\n<body>\n<h1>${escapeText(title)}</h1>\n`,
  heading: (text) => `<h2>${escapeText(text)}</h2>\n`,
  entry: (line, details) => `<p>${[line, ...details].map(escapeText).join('<br>')}</p>\n`,
  licenseText: (text) => `<pre>${escapeText(text.replace(/\r\n?/g, '\n'))}</pre>\n`,
  end: '</body>\n</html>\n',
};

export function* byDependency(notices: readonly Notice[], layout: Layout): Iterable<string> {
  for (const { component, licenses, copyrights } of notices) {
    const names = [...licenses.keys()].join(', ');
    yield layout.heading(titleOf(component));
    yield layout.entry(names ? `Licence: ${names}` : UNKNOWN, [component.purl!, ...copyrights]);
    const texts = new Set([...licenses.values()].flatMap((each) => [...each]));
    for (const text of texts) yield layout.licenseText(text);
  }
}

/** Under each licence, the dependencies that have the same texts share one copy of them. */
export function* byLicense(notices: readonly Notice[], layout: Layout): Iterable<string> {
  const groups = new Map<string, Map<string, Notice[]>>();
  const numbers = new Map<string, number>();
  const numberOf = (text: string): number =>
    numbers.get(text) ?? numbers.set(text, numbers.size).size - 1;
  for (const notice of notices) {
    for (const [id, texts] of notice.licenses) {
      const group = groups.get(id) ?? groups.set(id, new Map()).get(id)!;
      addTo(group, Array.from(texts, numberOf).join(), notice);
    }
    yield '';
  }
  const unknownLast = (a: string, b: string): number =>
    Number(!a) - Number(!b) || compareText(a, b);
  for (const id of [...groups.keys()].sort(unknownLast)) {
    yield layout.heading(id || UNKNOWN);
    // Those without a text come last, so that they do not seem to have the next one's.
    const sharing = [...groups.get(id)!].sort(([a], [b]) => Number(!a) - Number(!b));
    for (const [, members] of sharing) {
      for (const { component, copyrights } of members) {
        yield layout.entry(titleOf(component), copyrights);
      }
      for (const text of members[0]!.licenses.get(id)!) yield layout.licenseText(text);
    }
  }
}

export function noticesDraft(title: string, sections: Iterable<string>, layout: Layout): Draft {
  function* body(): Iterable<string> {
    yield* sections;
    yield layout.end;
  }
  return { head: () => layout.start(`Licence notices for ${title}`), body: body() };
}
