import { parentPort, workerData } from 'node:worker_threads';
import { TrommelError } from '../../errors.js';
import { ResultCollector } from '../../executors/stream/result-collector.js';
import type { JsonBlock } from './blocks.js';
import { scanRanges, type LineJob } from './line-ranges.js';
import { Scanner } from './scanner.js';
import type { WorkerSetup, WorkerMessage } from './workers.js';

const port = parentPort!;
const { settings, pass } = workerData as WorkerSetup;
const collector = new ResultCollector(pass);
const scanner = Scanner.into(collector, settings);
const reply = (message: WorkerMessage, transfer?: ArrayBuffer[]): void =>
  port.postMessage(message, transfer);

port.on('message', (task: JsonBlock | LineJob | null) => {
  try {
    if (!task) reply({ collected: collector.collected });
    else if ('files' in task) {
      reply({ reports: Array.from(scanRanges(task, scanner), ({ report }) => report) });
      // The main thread need not ask, so both can finish at once.
      reply({ collected: collector.collected });
    } else {
      const buffer = task.bytes.buffer as ArrayBuffer;
      reply({ reports: [scanner.scan(task)], buffer }, [buffer]);
    }
  } catch (error) {
    if (!(error instanceof TrommelError)) throw error;
    reply({ refusal: { code: error.code, reason: error.reason, message: error.message } });
  }
});
reply({ ready: true });
