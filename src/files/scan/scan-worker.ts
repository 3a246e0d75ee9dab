import { parentPort, workerData } from 'node:worker_threads';
import { TrommelError } from '../../errors.js';
import { ResultCollector } from '../../executors/stream/result-collector.js';
import type { JsonBlock } from './blocks.js';
import { Scanner } from './scanner.js';
import type { WorkerSetup, WorkerMessage } from './workers.js';

const port = parentPort!;
const { settings, pass } = workerData as WorkerSetup;
const collector = new ResultCollector(pass);
const scanner = new Scanner(settings, pass, (row, position, whole) => {
  collector.add(row, position, whole);
});
const reply = (message: WorkerMessage, transfer?: ArrayBuffer[]): void =>
  port.postMessage(message, transfer);

port.on('message', (block: JsonBlock | null) => {
  if (!block) return reply({ collected: collector.collected });
  try {
    const buffer = block.bytes.buffer as ArrayBuffer;
    reply({ report: scanner.scan(block), buffer }, [buffer]);
  } catch (error) {
    if (!(error instanceof TrommelError)) throw error;
    reply({ refusal: { code: error.code, reason: error.reason, message: error.message } });
  }
});
reply({ ready: true });
