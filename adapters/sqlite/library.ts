import { join } from 'node:path';
import type Library from 'better-sqlite3';
import { missingPackage } from '../../src/storage/store-errors.js';
import { ownRequire } from '../disk/driver.js';

const NAME = 'better-sqlite3';

export function loadLibrary(): typeof Library {
  const load = ownRequire();
  // From version 13 it needs Node-API 10, and without that it crashes the process as it loads.
  const needs12 = Number(process.versions.napi) < 10;
  try {
    if (needs12) {
      const { version } = load(join(load.resolve(NAME), '../../package.json')) as {
        version: string;
      };
      if (parseInt(version) > 12) {
        throw new Error(
          `version ${version} needs Node 22.14 or later. On Node ${process.versions.node}: npm install ${NAME}@12`,
        );
      }
    }
    const Database = load(NAME) as typeof Library;
    // The native part loads with the first connection.
    new Database(':memory:').close();
    return Database;
  } catch (error) {
    throw missingPackage(NAME, error, needs12 ? `${NAME}@12` : NAME);
  }
}
