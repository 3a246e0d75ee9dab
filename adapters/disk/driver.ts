import { createRequire } from 'node:module';

/** Loads packages from beside this file. A CommonJS bundle of the ES modules has no `import.meta`. */
export const ownRequire = (): NodeJS.Require => createRequire(import.meta.url ?? __filename);

/** A package however it was imported: whole, or as its default export. */
export function imported<Package>(driver: object): Package {
  return ((driver as { default?: object }).default ?? driver) as Package;
}
