// JSON Lines on disk are read in ranges, by any thread. A pipe of the same text is read in order.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { openFiles } from 'trommel/files';
import { events } from 'trommel/testing';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { shredderStats } from '../../src/json/shredder.ts';
import { folderWith, lines, page, piped } from './samples.js';

const built = await import(new URL('../../dist/files.js', import.meta.url).href);

const RANGE = 256 * 1024;
const EVENTS = lines([...events(700)].map((event, i) => ({ uuid: `u${i}`, ...event })));
const POSTS = 'commit.collection == app.bsky.feed.post and commit.record.langs contains en';
const GROUP = { aggregation_paths: 'commit.collection', unique_count_paths: 'did' };
const REQUESTS = [
  { count: true, filter: POSTS },
  { group: GROUP },
  { sort: { path: 'commit.collection' }, page_size: 3, page_id: 'u600' },
];

const onDisk = (text) => join(folderWith({ data: text }), 'data');

afterEach(() => vi.unstubAllGlobals());

async function outcome(open, input, options) {
  const warnings = [];
  const unnamed = (message) => message.replace(/\S*data\b/, 'data');
  const files = await open(input, {
    ...options,
    onWarning: (text) => warnings.push(unnamed(text)),
  });
  const answers = [];
  for (const request of REQUESTS) {
    answers.push(await files.list(request).catch((error) => unnamed(error.message)));
  }
  return { answers, warnings, skipped: files.skipped };
}

const rowOfLength = (length) => `{"uuid":"pad","text":"${'x'.repeat(length - 25)}"}\n`;

describe('ranges give what reading in order gives', () => {
  test.each([
    ['plain lines', EVENTS],
    ['CRLF, blank and indented lines', EVENTS.replaceAll('\n', '\r\n\r\n ')],
    ['no last newline', EVENTS.trimEnd()],
    ...[-1, 0, 1].map((by) => [
      `a line end ${by} from a range's`,
      rowOfLength(RANGE + by) + EVENTS,
    ]),
    ['a line over several ranges', EVENTS + rowOfLength(3 * RANGE) + rowOfLength(30)],
    ['a line too long for ranges', EVENTS + rowOfLength(20 * RANGE)],
    ['responses, lists and escaped keys', `${EVENTS}${lines([page([{}]), [{}]])}{"\\u0064id":1}{}`],
    ['a late row over several lines', `${EVENTS}{"a":\n{"did":1}\n}\n`],
    [
      'a late byte that is not UTF-8',
      Buffer.concat([Buffer.from(EVENTS), Buffer.from('{"did":"\xe9"}', 'latin1')]),
    ],
    ['a cut last row', EVENTS.slice(0, -9)],
  ])('%s', async (_name, text) => {
    const options = { skipInvalid: true };
    const expected = await outcome(openFiles, piped(text, 'data'), options);
    const file = onDisk(text);
    expect(await outcome(openFiles, file, options)).toEqual(expected);
  });

  test.each(['', '{"cut'])('with a worker, in several files that end in %j', async (end) => {
    const texts = [EVENTS, EVENTS.replaceAll('"uuid":"u', '"uuid":"v') + end];
    const options = { skipInvalid: true };
    expect(await outcome(built.openFiles, texts.map(onDisk), { ...options, workers: 1 })).toEqual(
      await outcome(
        openFiles,
        texts.map((text) => piped(text, 'data')),
        options,
      ),
    );
  });
});

test('a cut row with the next glued to it is an error, although it cannot match', async () => {
  const text = `${EVENTS}{"did":"cu{"did":"next"}\n{}\n`;
  for (const input of [onDisk(text), piped(text, 'data')]) {
    const files = await openFiles(input);
    await expect(files.list({ count: true, filter: POSTS })).rejects.toThrow('data:701: ');
  }
});

test('rows that are appended between calls are read', async () => {
  const file = onDisk(EVENTS);
  const files = await openFiles(file);
  appendFileSync(file, EVENTS);
  expect(await files.list({ count: true })).toEqual({ count_response: { count: 1400 } });
});

test('without WebAssembly, and with every row parsed, the answers are the same', async () => {
  const file = onDisk(EVENTS);
  const expected = await outcome(openFiles, file);
  expect(await outcome(openFiles, file, { strict: true })).toEqual(expected);
  vi.stubGlobal('WebAssembly', undefined);
  expect(await outcome(openFiles, file)).toEqual(expected);
});

const SUMMARY = { by: 'did', measures: 'min(time_us) as first', sort: 'first', limit: 3 };

test.each([{ count: true, filter: POSTS }, { group: GROUP }, { summary: SUMMARY }])(
  'only the first row is parsed for %j',
  async (request) => {
    const files = await openFiles(onDisk(EVENTS), { kind: 'Event' });
    const parse = vi.spyOn(JSON, 'parse');
    const { rowsShredded } = shredderStats;
    await files.list(request);
    const rowsParsed = parse.mock.calls.filter(([text]) => text.includes('"time_us"')).length;
    parse.mockRestore();
    expect(shredderStats.rowsShredded - rowsShredded).toBe(700);
    expect(rowsParsed).toBe(1);
  },
);
