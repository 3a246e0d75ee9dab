// A click in the explorer, in Chromium, beside the same queries through the library.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { createEngine } from 'trommel';
import { openFiles } from 'trommel/files';
import { hasChromium, launchChromium } from '../test/package/chromium.js';
import { eventCount, writeEvents } from './event-workload.js';
import { agree, figure, median, progress, settle, table, targets, timed } from './harness.js';
import { NAMESPACE, scratchFolder } from './workload.js';

const CLI = fileURLToPath(new URL('../dist/cli.cjs', import.meta.url));
const TWO_FRAMES_MS = 2000 / 60;
const BUSY = '[aria-busy=true]';
/** Each is clicked twice in a round: to make the choice, and to undo it. */
const CLICKS = [
  'Include app.bsky.feed.like',
  'Include app.bsky.feed.post',
  'Include app.bsky.graph.follow',
  'Include create',
  'Include delete',
];

/** In the page: the milliseconds from a click until the frame with all its answers has been drawn. */
function clickAndWait(button, busy) {
  const { MutationObserver, requestAnimationFrame } = globalThis;
  const { body } = button.ownerDocument;
  return new Promise((resolve) => {
    const start = performance.now();
    const observer = new MutationObserver(() => {
      if (body.querySelector(busy)) return;
      observer.disconnect();
      const asked = globalThis.asked.splice(0);
      const total = Number(body.querySelector('.total').textContent.replace(/\D/g, ''));
      requestAnimationFrame(() =>
        setTimeout(() => resolve({ ms: performance.now() - start, asked, total })),
      );
    });
    observer.observe(body, { subtree: true, attributeFilter: ['aria-busy'] });
    globalThis.asked = [];
    button.click();
  });
}

/** In the page: notes each query, and each reading of the progress bar. */
function watch() {
  const { JSON, MutationObserver, document } = globalThis;
  const { stringify } = JSON;
  globalThis.asked = [];
  JSON.stringify = (value, ...rest) => {
    if (value?.spec?.query_spec) globalThis.asked.push(value.spec.query_spec.list_parameters);
    return stringify(value, ...rest);
  };
  globalThis.shares = new Set();
  new MutationObserver(() => {
    const share = document.querySelector('.loading progress')?.value;
    if (share > 0) globalThis.shares.add(share);
  }).observe(document, { subtree: true, attributes: true, childList: true });
}

export default async function (options) {
  if (!hasChromium('the explorer')) return;
  const count = eventCount(options);
  progress(`loading ${figure(count)} events`);
  const file = writeEvents(scratchFolder(), count);
  const engine = await createEngine({ kinds: [{ kind: 'Event' }] });
  await (await openFiles(file, { kind: 'Event' })).load(engine, { namespace: NAMESPACE });
  const acme = engine.namespace(NAMESPACE);
  await settle();

  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  page.setDefaultTimeout(600_000);
  await page.addInitScript(watch);
  const server = spawn(process.execPath, [CLI, 'explore', file, '--no-open'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    const idle = () => page.locator(`.app:not(:has(${BUSY}, [data-pending=true]))`).waitFor();
    const opening = await timed(async () => {
      await page.goto(/http\S+/.exec(await once(server.stdout, 'data'))[0]);
      await idle();
    });
    const steps = await page.evaluate('shares.size');

    const rounds = [];
    while (rounds.length < (options.quick ? 3 : 6)) {
      progress(`round ${rounds.length + 1}`);
      const round = [];
      for (const title of CLICKS.flatMap((each) => [each, each])) {
        const { ms, asked, total } = await page
          .getByTitle(title, { exact: true })
          .evaluate(clickAndWait, BUSY);
        await idle();
        const library = await timed(async () => {
          const responses = [];
          for (const parameters of asked) responses.push(await acme.list('Event', parameters));
          return responses;
        });
        agree(
          `The page, on "${title}",`,
          total,
          library.result.find(({ list }) => list).count_response.count,
        );
        round.push({ page: ms, library: library.ms, queries: asked.length });
      }
      rounds.push(round);
    }

    const usual = (click, side) => median(rounds.slice(1).map((round) => round[click][side]));
    const names = CLICKS.flatMap((title) => [title, '  undone']);
    const ratios = names.map((_, i) => (usual(i, 'page') - TWO_FRAMES_MS) / usual(i, 'library'));
    table(
      `Milliseconds for a click, on ${figure(count)} events`,
      ['Click', 'Queries', 'Page, first time', 'Library, first time', 'Page', 'Library'],
      names.map((name, i) => {
        const { queries, page, library } = rounds[0][i];
        return [name, queries, page, library, usual(i, 'page'), usual(i, 'library')];
      }),
    );
    console.log(`\nFrom the command's start to the whole page: ${figure(opening.ms / 1000)} s`);
    targets([
      { name: 'Steps of progress shown while it loads', value: steps, atLeast: 2, unit: '' },
      {
        name: 'The median click less two frames, to the library',
        value: median(ratios),
        atMost: 3,
      },
      {
        name: 'The slowest click less two frames, to the library',
        value: Math.max(...ratios),
        atMost: 3,
      },
    ]);
  } finally {
    server.kill();
    await Promise.all([browser.close(), engine.close()]);
  }
}
