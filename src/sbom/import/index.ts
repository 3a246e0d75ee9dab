// The steps of an import, for the server and the command, which put steps of their own between them.
export { parseSbom } from './parse.js';
export { documentIn } from './record.js';
export { removeImport, storeImport } from './store.js';
