import manifest from '../package.json' with { type: 'json' };

/** Set by the build. */
declare const BUILT_FROM_COMMIT: string | undefined;

export const VERSION: string = manifest.version;

/** The git commit that the package was built from, or `""` where that is unknown. */
export const COMMIT: string = typeof BUILT_FROM_COMMIT === 'string' ? BUILT_FROM_COMMIT : '';
