// The explorer and `-o html` in Chromium. What a page shows is compared with the command's answer.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { events } from 'trommel/testing';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  answer,
  CLI,
  example,
  jsonLines,
  output,
  parseLines,
  SAMPLE,
  scratch,
} from '../cli/run.js';
import { inProject } from '../http/processes.js';
import { hasChromium, launchChromium } from '../package/chromium.js';
import { hasPrograms } from '../support/programs.js';
import { AWKWARD, explore, ODD_ROWS, started } from './support.js';

const PATIENCE_MS = 120_000;
vi.setConfig({ testTimeout: 600_000, hookTimeout: 600_000 });

const file = scratch();
const [FINDINGS, PROJECTS] = SAMPLE;
const TICKETS = example('other/tickets.csv');
const ODD = file('odd.jsonl', jsonLines(ODD_ROWS));
const HIGH = 'spec.level == "FINDING_LEVEL_HIGH"';
const SCORE = 'spec.finding_metadata.vulnerability.spec.cvss_v3_severity.score';
const WEEKLY = 'bucket(meta.create_time, week) as week, spec.level';

const listed = async (...args) => parseLines(await output(['list', ...args, '-o', 'jsonl']));
const asTexts = (rows) =>
  rows.map((row) =>
    Object.values(row).map((value) => String(value ?? '(none)').replace('T00:00:00Z', '')),
  );
const countOf = async (...args) => (await listed(...args, '--count'))[0].count;

let browser;
let page;
/** Errors of scripts, breaches of the policy, and requests to anywhere else. */
const faults = [];

const texts = (selector) => page.locator(selector).allTextContents();
const button = (name) => page.getByRole('button', { name, exact: true });
const cellsIn = (rows) =>
  page
    .locator(rows)
    .evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));
const gridRows = () => cellsIn('.grid tr[aria-rowindex]');
const total = async () => Number((await page.textContent('.total')).replace(/\D/g, ''));
const view = () => page.evaluate(`Object.fromEntries(new URLSearchParams(location.hash.slice(1)))`);

/** Waits until the page has drawn every answer that it asked for. */
async function settled() {
  await page.evaluate('new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))');
  await page.locator('.app:not(:has([aria-busy=true], [data-pending=true]))').waitFor();
}

async function show({ url }, members = {}) {
  await page.goto(`${url}#${new URLSearchParams(members)}`);
  await settled();
}

async function click(locator) {
  await (typeof locator === 'string' ? page.locator(locator) : locator).first().click();
  await settled();
}

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await settled();
}

async function type(editor, text) {
  await page.locator(`#${editor} [role=textbox]`).focus();
  await page.keyboard.press('ControlOrMeta+a');
  await page.keyboard.press('Backspace');
  await page.keyboard.insertText(text);
}

async function valuesShown(path) {
  const [values, counts] = await Promise.all(
    ['text', 'count'].map((part) => texts(`[data-path="${path}"] .value .${part}`)),
  );
  return values.map((value, i) => [value, counts[i].replaceAll(',', '')]);
}

/** The bars' heights as counts, by the greatest count on the axis. */
async function histogram() {
  const most = Number((await texts('.plot [aria-label="y-axis tick label"] text')).at(-1));
  const heights = await page
    .locator('.plot [aria-label=rect] rect')
    .evaluateAll((bars) => bars.map((bar) => bar.height.baseVal.value));
  return heights
    .map((height) => Math.round((most * height) / Math.max(...heights)))
    .filter(Boolean);
}

async function expectHistogramOf(data, time) {
  const unit = (await page.textContent('.histogram header .note')).replace('per ', '');
  const rows = await listed(
    data,
    '-f',
    (await view()).filter ?? '',
    '--by',
    `bucket(${time}, ${unit})`,
  );
  expect(await histogram()).toEqual(rows.map(({ count }) => count));
}

async function downloaded(name) {
  await button('Download').click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name }).click(),
  ]);
  return readFileSync(await download.path(), 'utf8');
}

async function copied(form) {
  await button('Copy as').click();
  await button(form).click();
  await button('Copy to clipboard').click();
  await button('Copied').waitFor();
  await page.keyboard.press('Escape');
  return page.evaluate('navigator.clipboard.readText()');
}

async function inShell(script, env = {}) {
  const whole = `trommel() { "${process.execPath}" "${CLI}" "$@"; }\n${script}`;
  const options = { cwd: inProject(''), env: { PATH: process.env.PATH, HOME: file(''), ...env } };
  return (await promisify(execFile)('bash', ['-c', whole], options)).stdout;
}

/** Runs each copy of the question, and expects the same rows of all. */
async function expectCopiesToGive(rows, env) {
  expect(parseLines(await inShell(`${await copied('Command')} -o jsonl`, env))).toEqual(rows);
  const program = { ...env, PROGRAM: await copied('TypeScript') };
  expect(
    parseLines(await inShell(`"${process.execPath}" --input-type=module -e "$PROGRAM"`, program)),
  ).toEqual(rows);
  if (!hasPrograms('copying as curl', ['curl'])) return;
  const { list, summary_response } = JSON.parse(await inShell(await copied('curl'), env)).spec
    .query_response;
  expect(list?.objects ?? summary_response.rows).toEqual(rows);
}

async function briefly(...args) {
  const server = await explore(...args);
  onTestFinished(server.stop);
  return server;
}

describe.runIf(hasChromium('the explorer'))('in Chromium', () => {
  let sample;
  beforeAll(async () => {
    [browser, sample] = await Promise.all([launchChromium(), explore(...SAMPLE)]);
    const permissions = ['clipboard-read', 'clipboard-write'];
    page = await browser.newPage({ viewport: { width: 1024, height: 900 }, permissions });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on(
      'console',
      (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()),
    );
    page.on(
      'request',
      (request) =>
        /^(http:\/\/127\.0\.0\.1:|file:|blob:)/.test(request.url()) || faults.push(request.url()),
    );
  });
  afterEach(async () => {
    await page.unrouteAll({ behavior: 'ignoreErrors' });
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => Promise.all([browser?.close(), sample?.stop()]));

  test('lists the kinds and the fields, and fits 1,024 pixels', async () => {
    await show(sample);
    const kinds = await listed(...SAMPLE, '--by', 'meta.kind');
    expect(await texts('.kinds a')).toEqual(asTexts(kinds).map((cells) => cells.join('')));
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(1024);

    await show(sample, { filter: HIGH });
    const { rows, fields } = await answer(['fields', FINDINGS, '-f', HIGH]);
    for (const { path, set } of fields.filter(({ distinct }) => distinct > 0))
      expect(await page.textContent(`[data-path="${path}"] .share`), path).toBe(
        `${Math.round((100 * set) / rows)}%`,
      );
    await page.getByLabel('Search fields').fill('TAGS');
    expect(await texts('.field .path')).toEqual(['meta.tags', 'spec.finding_tags']);
    expect(await texts('.field .type')).toEqual(['text[]', 'text[]']);
    await page.getByLabel('Search fields').fill('');

    await click('.kinds a:has-text("Project")');
    expect(await total()).toBe(await countOf(PROJECTS));
  });

  test('a click includes or excludes a value, and back and reload keep to the address', async () => {
    await show(sample, { open: 'spec.level,spec.finding_tags' });
    await click('.value:has-text("FINDING_LEVEL_HIGH")');
    await click(button('Exclude FINDING_TAGS_FIX_AVAILABLE'));
    const filter = `${HIGH} and spec.finding_tags not contains "FINDING_TAGS_FIX_AVAILABLE"`;
    const tags = asTexts(
      await listed(FINDINGS, '-f', filter, '--by', 'spec.finding_tags', '--limit', '6'),
    );
    await page.reload();
    await settled();
    expect(await page.textContent('#filter .cm-line')).toBe(filter);
    expect(await total()).toBe(await countOf(FINDINGS, '-f', filter));
    expect(await valuesShown('spec.finding_tags')).toEqual(tags);
    await expectHistogramOf(FINDINGS, 'meta.create_time');

    await page.goBack();
    await settled();
    expect(await total()).toBe(await countOf(FINDINGS, '-f', HIGH));
    await click('.value[aria-pressed=true]');
    expect((await view()).filter).toBeUndefined();
  });

  test('the editor completes paths, operators, functions and values', async () => {
    await show(sample);
    const offered = () =>
      expect.poll(() => texts('.cm-completionLabel'), {
        timeout: PATIENCE_MS,
      });
    await type('filter', 'spec.eco');
    await offered().toContain('spec.ecosystem');
    await page.keyboard.press('Tab');
    await page.keyboard.insertText(' ');
    await offered().toEqual(expect.arrayContaining(['==', 'matches', 'not exists']));
    expect(await texts('.cm-completionLabel')).not.toContain('and');
    await page.keyboard.press('Tab');
    const values = await listed(FINDINGS, '-f', 'spec.ecosystem exists', '--by', 'spec.ecosystem');
    await offered().toEqual(values.map((row) => row['spec.ecosystem']));
    await page.keyboard.insertText('"np');
    await offered().toEqual(['ECOSYSTEM_NPM']);
    await press('ArrowDown', 'Enter', 'Enter');
    expect((await view()).filter).toBe('spec.ecosystem == "ECOSYSTEM_NPM"');
    expect(await total()).toBe(await countOf(FINDINGS, '-f', (await view()).filter));

    await type('filter', `${HIGH} and lowe`);
    await offered().toContain('lower');
    await type('filter', `${HIGH} and (lower(spec.level) not in [x, crit`);
    await offered().toEqual(['finding_level_critical']);
    await type('filter', '');
    await press('Enter');
  });

  test('a syntax error is marked in place, and the filter is not run', async () => {
    await show(sample);
    await type('filter', 'uuid exists && spec.level exists');
    await press('Enter');
    expect(await page.textContent('.cm-lintRange-error')).toBe('&&');
    expect(await page.textContent('#filter .problem')).toMatch(/column 13.*Use "and" instead/);
    expect((await view()).filter).toBeUndefined();
    await type('filter', '');
    await show(sample, { filter: 'spec.level = 1' });
    expect(await page.textContent('.failure')).toMatch(/Use "==" to test/);
  });

  test.each([
    [
      'spec.level in [HIHG] and size(uuid) == 1',
      'spec.level in ["FINDING_LEVEL_HIGH"] and size(uuid) == 1',
    ],
    [`${SCORE} == "8.7"`, `${SCORE} == 8.7`],
    [
      'spec.levl == FINDING_LEVEL_LOW and meta.description contains Denial',
      'spec.level == FINDING_LEVEL_LOW and meta.description matches "Denial"',
    ],
    ['meta.update_time == meta.create_time', 'meta.update_time == field(meta.create_time)'],
  ])('the hints for %s apply with a click each', async (filter, fixed) => {
    await show(sample, { filter });
    const { hints } = await answer(['list', FINDINGS, '-f', filter, '--explain']);
    expect(await texts('.no-match .hints p')).toEqual(hints.map(({ message }) => message));
    for (const { suggestion } of hints.filter((hint) => hint.suggestion))
      await click(button(`Use ${suggestion}`));
    expect((await view()).filter).toBe(fixed);
    expect(await total()).toBe(await countOf(FINDINGS, '-f', fixed));
  });

  test('a condition that leaves nothing can be removed', async () => {
    await show(sample, { filter: `${HIGH} and spec.level == FINDING_LEVEL_LOW` });
    await click(button('Remove spec.level == FINDING_LEVEL_LOW'));
    expect((await view()).filter).toBe(HIGH);
  });

  test('dragging across the histogram narrows the range, and so do the keys', async () => {
    await show(sample, { filter: HIGH });
    const { x, y, width } = await page.locator('.plot').boundingBox();
    await page.mouse.move(x + 0.6 * width, y + 30);
    await page.mouse.down();
    await page.mouse.move(x + 0.3 * width, y + 30, { steps: 2 });
    const [promised] = /\d+/.exec(await page.textContent('.readout b'));
    await page.mouse.up();
    await settled();
    const range = /^[^<>]+ and meta.create_time >= date\(\S+\) and meta.create_time < date\(\S+\)$/;
    const { filter } = await view();
    expect(filter).toMatch(range);
    const count = await countOf(FINDINGS, '-f', filter);
    expect([await total(), Number(promised)]).toEqual([count, count]);
    await expectHistogramOf(FINDINGS, 'meta.create_time');

    await press('ArrowRight', 'Shift+ArrowRight', 'Enter');
    expect((await view()).filter).toMatch(range);
    expect((await view()).filter).not.toBe(filter);
    await click(button('All time'));
    expect((await view()).filter).toBe(HIGH);
    await page.getByLabel('Time field').selectOption('meta.update_time');
    await settled();
    await expectHistogramOf(FINDINGS, 'meta.update_time');
  });

  test('the rows take columns and a sort, and scroll to the last', async () => {
    await show(sample, { columns: 'spec.level' });
    await button('Columns').click();
    await page.getByRole('checkbox', { name: 'uuid', exact: true }).check();
    await page.keyboard.press('Escape');
    await click('th:has-text("spec.level") button');
    await click('th:has-text("spec.level") button');
    const rows = asTexts(
      await listed(FINDINGS, '--select', 'spec.level, uuid', '--sort', 'spec.level desc'),
    );
    expect((await gridRows()).slice(0, 15)).toEqual(rows.slice(0, 15));
    await page.locator('.grid').focus();
    await press('End');
    await page.locator('.grid tr[aria-rowindex="102"]').waitFor();
    await press('End');
    await page.locator(`.grid tr[aria-rowindex="${rows.length + 1}"]`).waitFor();
    expect((await gridRows()).slice(-15)).toEqual(rows.slice(-15));
    await press('Enter');
    expect((await view()).uuid).toBe(rows.at(-1)[1]);
    await page.reload();
    await settled();
    expect(JSON.parse(await page.textContent('.detail pre')).uuid).toBe(rows.at(-1)[1]);
  });

  test('a row opens whole, and links to its parent and its children', async () => {
    await show(sample);
    await click('.grid tr[aria-rowindex]');
    const [finding] = await listed(FINDINGS, '--limit', '1');
    expect(JSON.parse(await page.textContent('.detail pre'))).toEqual(finding);
    await click('.links a:has-text("Project")');
    const { project_uuid } = finding.spec;
    const [project] = await listed(PROJECTS, '-f', `uuid == "${project_uuid}"`);
    expect(JSON.parse(await page.textContent('.detail pre'))).toEqual(project);
    const count = await countOf(FINDINGS, '-f', `spec.project_uuid == "${project_uuid}"`);
    await click(`.links a:text-is("${count} Finding")`);
    expect(await total()).toBe(count);
  });

  test('the builder draws bars, a stacked trend and a figure beside their tables', async () => {
    await show(sample);
    await click(button('Summary'));
    await page.getByLabel('Add to measures').selectOption('distinct(spec.project_uuid)');
    await page.getByLabel('Top').fill('3');
    await press('Enter');
    const top = await listed(
      FINDINGS,
      '--by',
      'spec.level',
      '--measure',
      'count(), distinct(spec.project_uuid)',
      '--limit',
      '3',
    );
    expect(await gridRows()).toEqual(asTexts(top));
    expect(await texts('.chart [aria-label=bar] title')).toEqual(
      top.map((row) => `${row['spec.level']}: ${row.count}`),
    );

    await show(sample, { tab: 'summary' });
    await page.getByLabel('Add to by').selectOption('bucket(meta.create_time, week) as week');
    await settled();
    const trend = asTexts(await listed(FINDINGS, '--by', WEEKLY));
    expect((await gridRows()).slice(0, 12)).toEqual(trend.slice(0, 12));
    expect(await texts('.chart [aria-label=rect] title')).toEqual(
      trend.map(([week, level, count]) => `${week}, ${level}: ${count}`),
    );

    await type('by', '');
    await press('Enter');
    await type('measures', 'distinct(spec.project_uuid) as projects');
    await press('Enter');
    const [{ projects }] = await listed(
      FINDINGS,
      '--measure',
      'distinct(spec.project_uuid) as projects',
    );
    expect(await texts('.chart text')).toEqual(['projects', String(projects)]);
  });

  test('downloads are what the command prints, and the chart is a document', async () => {
    await show(sample, { filter: HIGH });
    for (const [name, format] of [
      ['CSV', 'csv'],
      ['JSON Lines', 'jsonl'],
    ])
      expect(await downloaded(name)).toBe(
        await output(['list', FINDINGS, '-f', HIGH, '-o', format]),
      );
    await show(sample, { tab: 'summary', by: WEEKLY });
    expect(await downloaded('CSV')).toBe(
      await output(['list', FINDINGS, '--by', WEEKLY, '-o', 'csv']),
    );
    const titles = await texts('.chart title');
    await page.goto(pathToFileURL(file('chart.svg', await downloaded('SVG'))).href);
    expect(
      await page.evaluate(
        `[...document.querySelectorAll('svg title, parsererror')].map((each) => each.textContent)`,
      ),
    ).toEqual(titles);
  });

  test('a newer request cancels the older', async () => {
    await show(sample);
    const isOlder = (request) =>
      request.postData()?.includes('FINDING_LEVEL_LOW') &&
      !request.postData().includes('license_risk');
    // The older requests are never answered.
    await page.route('**/queries', (route) => isOlder(route.request()) || route.continue());
    await Promise.all([page.waitForRequest(isOlder), button('Exclude FINDING_LEVEL_LOW').click()]);
    await Promise.all([
      page.waitForEvent('requestfailed', isOlder),
      button('Exclude license_risk').click(),
    ]);
    await settled();
    expect(await total()).toBe(await countOf(FINDINGS, '-f', (await view()).filter));
  });

  test('data stays text in the page, in what is copied and in what is downloaded', async () => {
    const server = await briefly(ODD);
    const path = '"<b>name</b>"';
    await show(server, { open: path, columns: path, row: '0' });
    const shown = AWKWARD.map((text) => text.replace('\r\n', '\\r\\n'));
    expect((await gridRows()).slice(0, 5).flat()).toEqual(shown);
    await press('Escape');
    expect(await downloaded('CSV')).toBe(
      await output(['list', ODD, '--select', path, '-o', 'csv']),
    );
    for (const text of [shown[0], shown[4]]) await click(button(`Exclude ${text}`));
    await click(page.locator('.value', { hasText: shown[2] }));
    await expectCopiesToGive(Array(4).fill({ [path]: AWKWARD[2] }));
    await show(server, { tab: 'summary', by: path });
    expect((await texts('.chart title')).sort()).toEqual(shown.map((text) => `${text}: 4`).sort());
    expect(await page.evaluate('window.hacked')).toBeUndefined();

    await show(server, { filter: 'version < 1.9.0' });
    await click(page.locator('.warnings').getByRole('button', { name: 'Use version(version)' }));
    expect(await total()).toBe(await countOf(ODD, '-f', 'version(version) < 1.9.0'));
    await type('filter', 'items any (tag == ');
    await expect
      .poll(() => texts('.cm-completionLabel'), { timeout: PATIENCE_MS })
      .toEqual(['t0', 't1']);
  });

  test('it shows progress while events come, and reads their epoch times', async () => {
    const lines = jsonLines([...events(3000)]);
    const data = file('events.jsonl', lines);
    const server = await briefly('-');
    server.child.stdin.write(lines);
    await page.goto(server.url);
    await page
      .locator('.loading', { hasText: /Reading standard input.*[1-9][\d,]* rows so far/ })
      .waitFor();
    server.child.stdin.end();
    await settled();
    await click('.value:has-text("app.bsky.feed.post")');
    expect(await total()).toBe(
      await countOf(data, '-f', 'commit.collection == app.bsky.feed.post'),
    );
    await expectHistogramOf(data, 'time(time_us, us)');
    await server.stop();
    await click('.value[aria-pressed=true]');
    expect(await page.textContent('.failure')).toMatch(/^The server does not answer/);
  });

  test('a CSV shows its own columns and nothing else', async () => {
    await show(await briefly(TICKETS), { sort: 'opened desc' });
    const rows = await listed(TICKETS, '--sort', 'opened desc');
    expect(await texts('.grid th')).toEqual(['ticket', 'level', 'opened', 'fixed']);
    expect((await gridRows()).slice(0, 10).map(([ticket]) => ticket)).toEqual(
      rows.slice(0, 10).map(({ ticket }) => ticket),
    );
    await expectCopiesToGive(rows);
  });

  test('a store is shown in a choice of namespaces', async () => {
    const db = `lmdb:${file('store')}`;
    await output(['import', '--db', db, ...SAMPLE]);
    await show(await briefly('--db', db), { tab: 'summary' });
    await page.getByLabel('Namespace').first().selectOption('acme.web');
    await settled();
    const rows = await listed(FINDINGS, '-n', 'acme.web', '--traverse', '--by', 'spec.level');
    expect(await gridRows()).toEqual(asTexts(rows));
    await expectCopiesToGive(rows);
  });

  test("serve --explorer shows nothing before the API's own sign-in", async () => {
    const { url, printed, stop } = await started([
      'serve',
      ...SAMPLE,
      '--port',
      '0',
      '--explorer',
      '--base-path',
      '/api',
    ]);
    onTestFinished(stop);
    const [key, secret] = ['key', 'secret'].map(
      (name) => new RegExp(`  ${name}: +(\\S+)`).exec(printed.stdout)[1],
    );
    await page.goto(`${url}/api/explorer#tab=summary&by=spec.level`);
    await page.getByLabel('Key').fill(key);
    await page.getByLabel('Secret').fill('wrong');
    await button('Sign in').click();
    await page.locator('.sign-in .problem').waitFor();
    await page.getByLabel('Secret').fill(secret);
    await click(button('Sign in'));
    expect(await total()).toBe(await countOf(FINDINGS));
    await page.locator('.top select').selectOption('acme.payments');
    await settled();
    const rows = await listed(FINDINGS, '-n', 'acme.payments', '--traverse', '--by', 'spec.level');
    expect(await gridRows()).toEqual(asTexts(rows));
    await expectCopiesToGive(rows, {
      TROMMEL_TOKEN: await page.evaluate('Object.values(sessionStorage)[0]'),
    });
    await button('Sign out').click();
    await page.locator('.sign-in').waitFor();
  });

  describe('-o html', () => {
    async function report(...args) {
      await page.goto(
        pathToFileURL(file('report.html', await output([...args, '-o', 'html']))).href,
      );
      expect(await page.locator('script, link, img').count()).toBe(0);
      return {
        question: await texts('dd'),
        marks: await texts('svg title'),
        rows: await cellsIn('tbody tr'),
      };
    }

    test('has the question, the chart and the table of a summary', async () => {
      const rows = asTexts(await listed(FINDINGS, '-f', HIGH, '--by', WEEKLY));
      expect(await report('list', FINDINGS, '-f', HIGH, '--by', WEEKLY)).toEqual({
        question: ['findings.jsonl', HIGH, WEEKLY],
        marks: rows.map(([week, level, count]) => `${week}, ${level}: ${count}`),
        rows,
      });
    });

    test('draws groups, a count, and an empty answer', async () => {
      const months = [
        '--group-by-time-aggregation-paths',
        'meta.create_time',
        '--group-by-time-interval',
        'month',
      ];
      const rows = asTexts(await listed(FINDINGS, ...months));
      expect(await report('list', FINDINGS, ...months)).toMatchObject({
        rows,
        marks: rows.map((row) => row.join(': ')),
      });
      await report('list', FINDINGS, '--count');
      expect(await texts('svg text')).toEqual(['count', String(await countOf(FINDINGS))]);
      await report('list', FINDINGS, '-f', 'uuid == none');
      expect(await texts('p')).toEqual(['No row matches.']);
    });

    test("draws a query's references and a diff's changes", async () => {
      const query = ['query', example('reachable-critical.json'), PROJECTS, FINDINGS];
      const { objects } =
        (await answer(query)).spec?.query_response.list ?? (await answer(query)).list;
      const countIn = ({ references }) => Object.values(references)[0].count_response.count;
      expect((await report(...query)).marks).toEqual(
        objects.map(({ meta }) => `${meta.name}: ${countIn(meta)}`),
      );

      const old = file('old.jsonl', jsonLines([{ uuid: 'a', n: 1 }, { uuid: 'b' }, { uuid: 'c' }]));
      const fresh = file('new.jsonl', jsonLines([{ uuid: 'a', n: 2 }]));
      const { marks, rows, question } = await report('diff', old, fresh);
      expect([marks, rows.length, question]).toEqual([
        ['removed: 2', 'changed: 1'],
        3,
        ['old.jsonl to new.jsonl'],
      ]);
    });

    test('keeps data as text', async () => {
      const { marks, rows } = await report('list', ODD, '--by', '"<b>name</b>"');
      const shown = AWKWARD.map((text) => text.replace('\r\n', '\\r\\n')).sort();
      expect([rows.map(([text]) => text), marks]).toEqual([
        shown,
        shown.map((text) => `${text}: 4`),
      ]);
    });
  });
});
