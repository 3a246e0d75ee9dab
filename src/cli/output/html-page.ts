// The parts of the page that `-o html` writes. It has no script and loads nothing.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import type { ListParameters, QuerySpec } from '../../plan/request.js';
import { Markup, markup } from '../../server/signin/html.js';
import type { Json, JsonObject } from '../../value/json.js';
import { withoutCredentials } from '../open-store.js';
import { cellText } from './cell-text.js';
import { flattener } from './flatten.js';
import type { ChartStyle } from './layout.js';
import { write } from './streams.js';
import type { Sheet } from './summary.js';

/** What a command was asked. */
export interface Question {
  readonly paths: readonly string[];
  readonly flags: {
    readonly db?: string | undefined;
    readonly resource?: string | undefined;
    readonly namespace?: string | undefined;
    readonly now?: Date | undefined;
    readonly diff?:
      | {
          readonly old: string;
          readonly key?: string | undefined;
          readonly ignore?: string | undefined;
        }
      | undefined;
  };
  readonly parameters: ListParameters;
  readonly spec?: QuerySpec;
}

/** A chart as SVG, or nothing if the sheet has no numbers to draw. */
export type ChartText = (sheet: Sheet, style: ChartStyle) => string | undefined;

export function printChart(sheet: Sheet, style: ChartStyle): Promise<void> {
  const bundle = createRequire(import.meta.url)('./explorer/chart.cjs') as { chartText: ChartText };
  return write(bundle.chartText(sheet, style) ?? '');
}

function sourceOf({ paths, flags: { db, diff } }: Question): string {
  const names =
    db === undefined
      ? paths.map((path) => (path === '-' ? 'standard input' : basename(path))).join(', ')
      : basename(withoutCredentials(db));
  return diff ? `${basename(diff.old)} to ${names}` : names;
}

function termsOf(question: Question): [name: string, value: Json | undefined][] {
  const { flags, parameters, spec } = question;
  const given = flattener()(JSON.parse(JSON.stringify(parameters)) as JsonObject);
  const title = (name: string): string =>
    name
      .replace(/^summary\.|\.path$/, '')
      .replace(/[._]/g, ' ')
      .replace(/^./, (letter) => letter.toUpperCase());
  return [
    [flags.diff ? 'Changes from' : 'Data', sourceOf(question)],
    ['Matched by', flags.diff?.key],
    ['Ignoring', flags.diff?.ignore],
    ['Kind', spec?.kind ?? flags.resource],
    ['Namespace', flags.namespace],
    ...[...given].map(([name, value]): [string, Json] => [title(name), value]),
    ...(spec?.references ?? []).map((reference): [string, Json] => [
      'Reference',
      JSON.stringify(reference),
    ]),
  ];
}

/** Writes the page around what `body` writes. `what` names the answer. */
export async function printPage(
  question: Question,
  what: string,
  body: () => Promise<void>,
): Promise<void> {
  const style = readFileSync(new URL('./explorer/report.css', import.meta.url), 'utf8');
  const hash = createHash('sha256').update(style).digest('base64');
  const title = `${what}: ${sourceOf(question)}`;
  const terms = termsOf(question).flatMap(([name, value]) =>
    value === undefined ? [] : markup`<dt>${name}</dt><dd><code>${cellText(value)}</code></dd>\n`,
  );
  const head = markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${hash}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Markup(style)}</style>
<h1>${title}</h1>
<dl>
${terms}</dl>
`;
  await write(head.text);
  await body();
  const time = (question.flags.now ?? new Date()).toISOString().slice(0, 16).replace('T', ' ');
  await write(
    markup`<footer class="note">As of ${time} UTC. Made with Trommel.</footer>\n</html>\n`.text,
  );
}

export async function printTable(
  names: readonly string[],
  figures: readonly string[],
  batches: Iterable<readonly (readonly string[])[]>,
): Promise<void> {
  const aligned = names.map((name) => new Markup(figures.includes(name) ? ' class="numeric"' : ''));
  const heads = names.map((name, i) => markup`<th${aligned[i]!}>${cellText(name)}</th>`);
  const lineOf = (texts: readonly string[]): Markup =>
    markup`<tr>${names.map((_, i) => markup`<td${aligned[i]!}>${texts[i] ?? ''}</td>`)}</tr>\n`;
  await write(markup`<div class="table"><table>\n<thead><tr>${heads}</tr></thead>\n<tbody>\n`.text);
  for (const rows of batches) await write(markup`${rows.map(lineOf)}`.text);
  await write('</tbody>\n</table></div>\n');
}

/** An explanation, as the terminal shows it. */
export const printTextPage = (question: Question, text: string): Promise<void> =>
  printPage(question, 'Explanation', () => write(markup`<pre>${text}</pre>\n`.text));
