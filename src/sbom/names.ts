// A package's full name, such as `npm://@scope/name@1.0.0`, and its package URL.
import { PackageURL } from 'packageurl-js';

export interface Coordinates {
  /** The scheme of its full name, such as `npm`. */
  readonly ecosystem: string;
  /** With its group or scope, as in `org.example:core` or `@example/core`. */
  readonly name: string;
  readonly version: string | undefined;
}

const PURL_TYPES = new Map([
  ['mvn', 'maven'],
  ['go', 'golang'],
  ['debian', 'deb'],
  ['container', 'oci'],
  ...['npm', 'pypi', 'nuget', 'cargo', 'gem', 'composer', 'swift'].map((n) => [n, n] as const),
]);
const ECOSYSTEMS = new Map([...PURL_TYPES].map(([ecosystem, type]) => [type, ecosystem]));

export const ecosystemOf = (purlType: string): string => ECOSYSTEMS.get(purlType) ?? purlType;

export const packageNameOf = ({ ecosystem, name }: Coordinates): string => `${ecosystem}://${name}`;

export const withVersion = (packageName: string, version: string | undefined): string =>
  version === undefined || packageName.endsWith(`@${version}`)
    ? packageName
    : `${packageName}@${version}`;

export const fullNameOf = (coordinates: Coordinates): string =>
  withVersion(packageNameOf(coordinates), coordinates.version);

/** The parts of a name that has no version. */
export function parsePackageName(packageName: string, version: string | undefined): Coordinates {
  const [, ecosystem = 'generic', name = packageName] =
    /^([\w.+-]+):\/\/(.+)$/s.exec(packageName) ?? [];
  return { ecosystem, name, version };
}

export function parseFullName(fullName: string): Coordinates {
  const at = fullName.lastIndexOf('@');
  // An `@` that starts a name, or a segment of it, starts an npm scope.
  return at <= 0 || fullName[at - 1] === '/'
    ? parsePackageName(fullName, undefined)
    : parsePackageName(fullName.slice(0, at), fullName.slice(at + 1) || undefined);
}

/** A Maven name has a group before its colon. */
export function splitGroup({ ecosystem, name }: Coordinates): [string | undefined, string] {
  const colon = ecosystem === 'mvn' ? name.indexOf(':') : -1;
  return colon > 0 && colon < name.length - 1
    ? [name.slice(0, colon), name.slice(colon + 1)]
    : [undefined, name];
}

/** `encodeURIComponent` throws on half of a surrogate pair. */
const wellFormed = (text: string): string => text.replace(/\p{Cs}/gu, '\ufffd');

export const encoded = (text: string): string => encodeURIComponent(wellFormed(text));

export function purlOf(coordinates: Coordinates): string {
  const type = PURL_TYPES.get(coordinates.ecosystem) ?? 'generic';
  const [group, path] = splitGroup(coordinates);
  const segments = wellFormed(group ? `${group}/${path}` : path).split('/');
  const [name = 'unknown', ...above] = segments.filter((segment) => segment.trim()).reverse();
  const space = above.reverse().join('/') || undefined;
  const version = coordinates.version && wellFormed(coordinates.version);
  try {
    const purl =
      type === 'oci' && space
        ? new PackageURL(type, null, name, version, { repository_url: `${space}/${name}` })
        : new PackageURL(type, space, name, version);
    return purl.toString();
  } catch {
    // The name breaks a rule of its type, such as Maven's that there is a group.
    return new PackageURL('generic', space, name, version).toString().replace('generic', type);
  }
}

const PLAIN_PURL = /^pkg:[\w.+-]+\/[\w.~!$&'()*+,;=:@/?%-]+(?:#[\w.~!$&'()*+,;=:@/?%-]*)?$/;

/** A purl as it was written, but for characters that a URI cannot hold. Nothing if it is no purl. */
export function usablePurl(given: string): string | undefined {
  const purl = wellFormed(given.trim())
    .replace(/^pkg:\/+/i, 'pkg:')
    .replace(/[^\w.~!$&'()*+,;=:@/?%#-]+|%(?![\da-f]{2})/gi, encodeURIComponent);
  return PLAIN_PURL.test(purl) ? purl : undefined;
}
