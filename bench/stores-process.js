// What the stores suite runs in new processes. Each job prints its result as JSON.
import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';

const jobs = {
  /** Query 1 with no store: parse each line of the export, and test it. */
  async parse(file, level, tag) {
    let count = 0;
    const lines = createInterface({ input: createReadStream(file, { highWaterMark: 1 << 20 }) });
    lines.on('line', (line) => {
      const { spec } = JSON.parse(line);
      if (spec.level === level && spec.finding_tags.includes(tag)) count++;
    });
    await new Promise((resolve) => lines.on('close', resolve));
    return count;
  },

  /** The ten queries on a store of findings, and the most memory that the process held after one. */
  async ask(type, path) {
    const { createEngine } = await import('trommel');
    const { LITERALS, NAMESPACE, PROJECTS, QUERIES } = await import('./workload.js');
    const engine = await createEngine({ storage: (await import(`trommel/${type}`))[type](path) });
    await engine.load('Project', PROJECTS);
    const answers = [];
    let bytes = 0;
    for (const { spec, answer } of QUERIES) {
      answers.push(answer(await engine.namespace(NAMESPACE).query(spec(LITERALS[0]))));
      globalThis.gc();
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      bytes = Math.max(bytes, heapUsed + arrayBuffers);
    }
    await engine.close();
    return { answers, bytes };
  },
};

const [job, ...values] = process.argv.slice(2);
console.log(JSON.stringify(await jobs[job](...values)));
