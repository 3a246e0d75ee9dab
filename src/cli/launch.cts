#!/usr/bin/env node
// The `trommel` command. Compiling the program would take longer than a small query does, so it starts
// from the bytecode that the build saved. Another version of Node ignores that, and compiles as usual.
import fs = require('node:fs');
import vm = require('node:vm');

const filename = `${__dirname}/cli-program.cjs`;
const bytecode = `${__dirname}/cli-program.bytecode`;

const script = new vm.Script(fs.readFileSync(filename, 'utf8'), {
  filename,
  cachedData: fs.existsSync(bytecode) ? fs.readFileSync(bytecode) : undefined,
});
(script.runInThisContext() as (load: NodeJS.Require, filename: string) => void)(require, filename);

/** For the build, which saves what a few runs have compiled. */
export = { script, bytecode };
