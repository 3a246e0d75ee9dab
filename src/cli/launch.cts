#!/usr/bin/env node
// The `trommel` command. Node's compile cache (22.8 and later) covers only what loads after it is on.
import modules = require('node:module');

(modules as { enableCompileCache?: () => unknown }).enableCompileCache?.();

// eslint-disable-next-line @typescript-eslint/no-require-imports -- the build makes it from main.ts
require('./cli-program.cjs');
