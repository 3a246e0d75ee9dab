// Preloaded into each thread of a program that check-package.js runs. It logs the threads that start
// the WebAssembly kernel, and how much text the main thread leaves to JSON.parse.
const { appendFileSync } = require('node:fs');
const { isMainThread } = require('node:worker_threads');

const log = (entry) => appendFileSync('spy.jsonl', `${JSON.stringify(entry)}\n`);

WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
  construct(Instance, given) {
    if (process.env.REFUSE_KERNEL) throw new Error('WebAssembly is forbidden.');
    const instance = new Instance(...given);
    if ('walk' in instance.exports) log({ kernel: isMainThread ? 'main' : 'worker' });
    return instance;
  },
});

let parsed = 0;
JSON.parse = new Proxy(JSON.parse, {
  apply(parse, _, given) {
    parsed += given[0].length;
    return parse(...given);
  },
});
if (isMainThread) process.on('exit', () => log({ parsed }));
