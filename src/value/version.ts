import { compareText } from './text.js';

/** Longer text is no version, which bounds the work of reading one. */
const LONGEST = 256;
const VERSION = /^v?(\d+(?:\.\d+)*)(?:-([\w-]+(?:\.[\w-]+)*))?(?:\+[\w.-]+)?$/i;

/** A version, without its build metadata, which has no part in its order. */
export interface Version {
  /** Digits without leading zeros. Parts that are zero are dropped from the end. */
  readonly parts: readonly string[];
  readonly preRelease: readonly string[];
}

const isDigits = (text: string): boolean => /^\d+$/.test(text);
const unpadded = (text: string): string => (isDigits(text) ? text.replace(/^0+(?=.)/, '') : text);

/** Reads an optional `v`, any number of numeric parts, and SemVer's pre-release and build. */
export function parseVersion(text: string): Version | undefined {
  const match = text.length <= LONGEST ? VERSION.exec(text) : null;
  if (!match) return undefined;
  const parts = match[1]!.split('.').map(unpadded);
  while (parts.at(-1) === '0') parts.pop();
  return { parts, preRelease: match[2]?.split('.').map(unpadded) ?? [] };
}

/** Numbers go by value and before words; a list that ends first is less. */
function compareIdentifiers(a: readonly string[], b: readonly string[]): number {
  for (let i = 0; i < a.length && i < b.length; i++) {
    const [x, y] = [a[i]!, b[i]!];
    if (x === y) continue;
    if (isDigits(x) !== isDigits(y)) return isDigits(x) ? -1 : 1;
    return (isDigits(x) && x.length - y.length) || compareText(x, y);
  }
  return a.length - b.length;
}

export function compareVersions(a: Version, b: Version): number {
  return (
    compareIdentifiers(a.parts, b.parts) ||
    Number(a.preRelease.length === 0) - Number(b.preRelease.length === 0) ||
    compareIdentifiers(a.preRelease, b.preRelease)
  );
}

/** Text that equal versions share. */
export const versionIdentity = ({ parts, preRelease }: Version): string =>
  `${parts.join('.')}-${preRelease.join('.')}`;
