export function plural(name: string): string {
  if (/[^aeiou]y$/.test(name)) return `${name.slice(0, -1)}ies`;
  return /(?:s|x|ch|sh)$/.test(name) ? `${name}es` : `${name}s`;
}

const dashed = (name: string): string =>
  name.replace(/([a-z0-9])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})|_/g, '$1$2-').toLowerCase();

/** The URL segment of a kind that names none: `scan-results` for `ScanResult`. */
export const defaultPath = (kind: string): string => dashed(plural(kind));
