import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findings } from 'trommel/testing';
import { describe, expect, onTestFinished, test } from 'vitest';
import { hasPrograms } from '../support/programs.js';
import {
  contents,
  DISK_STORES,
  engineOn,
  filesIn,
  freshPath,
  opened,
  otherProcess,
  put,
} from './support.js';

// Some containers forbid tracing.
const canTrace =
  hasPrograms('flushes', ['strace']) &&
  spawnSync('strace', ['-o', '/dev/null', 'true']).status === 0;
const isWindows = process.platform === 'win32';

const HIGH = { filter: 'spec.level == FINDING_LEVEL_HIGH', count: true, traverse: true };
const counted = (count) => ({ count_response: { count } });
const highAmong = (rows) =>
  counted(rows.filter((row) => row.spec.level === 'FINDING_LEVEL_HIGH').length);

describe.each(DISK_STORES)('%s', (type, store) => {
  /** How many flushes came before each call's answer. */
  async function flushesOf(calls, options) {
    const path = freshPath();
    const log = `${path}.trace`;
    const through = ['strace', '-f', '-o', log, '-e', 'trace=fsync,fdatasync,msync,write'];
    const other = otherProcess(type, path, { options, through });
    const warmUp = [['open'], ['commit', [put('first', {})]]];
    for (const call of [...warmUp, ...calls]) await other.ask(...call);
    await other.end();
    const beforeAnswers = readFileSync(log, 'utf8')
      .split(/write\(1,/)
      .slice(warmUp.length, -1);
    return beforeAnswers.map((trace) => trace.match(/sync.* = 0$/gm)?.length ?? 0);
  }

  test.skipIf(!canTrace)(
    'a write is flushed before it is acknowledged, once for many',
    async () => {
      const [one, next, many] = await flushesOf([
        ['together', 1],
        ['together', 1],
        ['together', 50],
      ]);
      expect(one).toBeGreaterThan(0);
      expect([next, many]).toEqual([one, one]);
    },
  );

  test.skipIf(!canTrace)('flush: false does not wait for the disk', async () => {
    expect(await flushesOf([['together', 1]], { flush: false })).toEqual([0]);
  });

  test('a killed writer leaves whole batches, and every one that it acknowledged', async () => {
    const path = freshPath();
    let round = 0;
    for (const [attempt, delay] of [0, 1, 3, 7, 12, 25].entries()) {
      // Every other time no process has the store open, so it has to recover.
      const bystander = attempt % 2 ? await opened(store(path)) : undefined;
      const other = otherProcess(type, path);
      await other.ask('open');
      const first = await other.ask('writeForEver', round + 1);
      await sleep(delay);
      const acknowledged = Math.max(first, ...(await other.kill()));
      const survivor = bystander ?? (await opened(store(path)));
      const values = Object.values({
        ...(await contents(survivor)),
        ...(await contents(survivor, 'Other')),
      });
      round = values[0].round;
      expect(values.map((value) => value.round)).toEqual(Array(200).fill(round));
      expect([acknowledged, acknowledged + 1]).toContain(round);
      expect(await survivor.commit([put('k', {}, { collection: 'After' })])).toBe(true);
      await survivor.close();
    }
  });

  test.each([2, 3])('a process can exit %i turns into a commit', async (turns) => {
    const other = otherProcess(type, freshPath());
    await other.ask('open');
    other.send('exitWhileWriting', turns);
    expect(await other.end()).toBe(7);
  });

  test('processes that make one store at once lose no update', async () => {
    const path = freshPath();
    const others = [1, 2, 3].map(() => otherProcess(type, path));
    const everywhere = (...call) => Promise.all(others.map((other) => other.ask(...call)));
    await everywhere('together', 0);
    expect(await everywhere('open')).toEqual([null, null, null]);
    expect(await everywhere('increment', 40)).toEqual([null, null, null]);
    expect(await contents(await opened(store(path)))).toEqual({ total: { n: 120 } });
  });

  test("each process sees the other's commits on its next query", async () => {
    const path = freshPath();
    const rows = [...findings(600)];
    const engine = await engineOn(store(path));
    const acme = engine.namespace('acme');
    const other = otherProcess(type, path);
    for (let at = 0; at < rows.length; at += 200) {
      await engine.load('Finding', rows.slice(at, at + 100));
      expect(await other.ask('engine', 'list', 'Finding', HIGH)).toEqual(
        highAmong(rows.slice(0, at + 100)),
      );
      await other.ask('load', rows.slice(at + 100, at + 200));
      expect(await acme.list('Finding', HIGH)).toEqual(highAmong(rows.slice(0, at + 200)));
    }
    const { uuid } = await acme.create('Project', { meta: { name: 'p' }, spec: {} });
    for (let n = 0; n < 20; n++) {
      const patch = (key) => [
        'Project',
        { uuid, spec: { [key]: n } },
        { update_mask: `spec.${key}` },
      ];
      await Promise.all([
        acme.update(...patch('mine')),
        other.ask('engine', 'update', ...patch('yours')),
      ]);
      expect((await acme.get('Project', uuid)).spec).toEqual({ mine: n, yours: n });
    }
  });

  test('a commit is seen with no turn of the event loop in between', async () => {
    const path = freshPath();
    const mine = await opened(store(path));
    const held = mine.snapshot();
    expect(mine.get('Thing', ['a'])).toEqual([undefined]);
    // It is large, so that the file grows under this process.
    const value = { text: 'x'.repeat(2_000_000) };
    const input = `["open"]\n${JSON.stringify(['commit', [put('a', value)]])}\n`;
    spawnSync(process.execPath, [join(import.meta.dirname, 'other-process.js'), type, path, '{}'], {
      input,
    });
    expect(mine.get('Thing', ['a'])[0].value).toEqual(value);
    expect(held.get('Thing', ['a'])).toEqual([undefined]);
  });

  test("a write waits for another process's lock, while reads and timers go on", async () => {
    const path = freshPath();
    const mine = await opened(store(path));
    const engine = await engineOn(mine);
    const rows = [...findings(200)];
    await engine.load('Finding', rows);
    const signal = `${path}.signal`;
    writeFileSync(signal, '');
    const other = otherProcess(type, path);
    expect(await other.ask('holdLock', signal)).toBe('locked');
    const write = mine.commit([put('a', {})]);
    expect(await Promise.race([write, sleep(300, 'waiting')])).toBe('waiting');
    expect(await engine.namespace('acme').list('Finding', HIGH)).toEqual(highAmong(rows));
    const second = await opened(store(path, { readOnly: true }));
    expect(await contents(second)).toEqual({});
    writeFileSync(signal, 'release');
    expect(await write).toBe(true);
  });

  test.skipIf(isWindows)(
    'a full disk fails the batch that does not fit, and no other',
    async () => {
      const path = freshPath();
      const through = ['sh', '-c', 'ulimit -f 4096 && exec "$@"', 'sh'];
      const other = otherProcess(type, path, { through });
      await other.ask('open');
      expect(await other.ask('sized', [10, 5_000_000, 20])).toEqual([true, 'TrommelError', true]);
      const rows = [...findings(6000)];
      let stored = 0;
      let result;
      while ((result = await other.ask('load', rows.slice(stored, stored + 250))) === 250)
        stored += 250;
      expect(result).toMatchObject({
        name: 'TrommelError',
        reason: expect.stringMatching(/^STORE_(FULL|FAILED)$/),
      });
      expect(stored).toBeGreaterThan(0);
      const expected = highAmong(rows.slice(0, stored));
      expect(await other.ask('engine', 'list', 'Finding', HIGH)).toEqual(expected);
      expect(await other.end()).toBe(0);
      const after = store(path);
      expect(await (await engineOn(after)).namespace('acme').list('Finding', HIGH)).toEqual(
        expected,
      );
      expect(Object.keys(await contents(after, 'Finding'))).toHaveLength(stored);
      expect(Object.keys(await contents(after))).toEqual(['s10', 's20']);
    },
  );

  test.skipIf(isWindows).each([
    ['files and folder', { readOnly: true }, 0o555],
    ['files and folder, unannounced', {}, 0o555],
    ['files only', { create: false }, 0o777],
  ])('a store without write permission can be queried: %s', async (_, options, folderMode) => {
    const path = freshPath();
    const folder = dirname(path);
    const rows = [...findings(300)];
    const first = await engineOn(store(path));
    await first.load('Finding', rows.slice(0, 200));
    await first.close();
    const before = filesIn(folder);
    function permit(forFiles, forFolders) {
      for (const name of ['.', ...readdirSync(folder, { recursive: true })]) {
        chmodSync(join(folder, name), name in before ? forFiles : forFolders);
      }
    }
    permit(0o444, folderMode);
    onTestFinished(() => permit(0o644, 0o755));
    const other = otherProcess(type, path, { options });
    await other.ask('dropPrivileges');
    expect(await other.ask('engine', 'list', 'Finding', HIGH)).toEqual(
      highAmong(rows.slice(0, 200)),
    );
    expect(await other.ask('commit', [put('a', {})])).toMatchObject({ reason: 'STORE_READ_ONLY' });
    expect(filesIn(folder)).toEqual(before);

    permit(0o644, 0o755);
    const owner = await engineOn(store(path));
    await owner.load('Finding', rows.slice(200));
    expect(await other.ask('engine', 'list', 'Finding', HIGH)).toEqual(highAmong(rows));
    expect(await other.end()).toBe(0);
  });
});
