// Tells SPDX ids and expressions from other names of licences.
import { createHash } from 'node:crypto';
import parse from 'spdx-expression-parse';
import type { Bom, License } from './component.js';

export interface LicenseForm {
  /** As an SPDX expression. A name that is none has become a `LicenseRef-…`. */
  readonly expression: string;
  /** `id` is one licence of the SPDX list. */
  readonly kind: 'id' | 'expression' | 'name';
  /** Each `LicenseRef-…` of the expression. */
  readonly refs: readonly string[];
}

/** The parser recurses, and takes quadratic time. */
const LONGEST_EXPRESSION = 4000;

/** The parser takes these and spdx-tools does not: an operator joined to a word, and most uses of `+`. */
const UNPORTABLE = /[ )](?:and|or|with)[^ (]|(?<!\bL?GPL-\d\.\d)\+/i;

export const LICENSE_REF = /LicenseRef-[A-Za-z\d.-]+/g;

export const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex');

/** An SPDX id holds only letters, digits, `.` and `-`, so a hash keeps different texts apart. */
export const spdxIdOf = (prefix: string, text: string): string =>
  `${prefix}-${text.slice(0, 80).replace(/[^A-Za-z\d.]+/g, '-')}-${sha256(text).slice(0, 16)}`;

const licenseRefOf = (name: string): string => spdxIdOf('LicenseRef', name);

function parsed(text: string): ReturnType<typeof parse> | undefined {
  try {
    // A reference to another document would mean nothing in this one.
    return text.length > LONGEST_EXPRESSION || text.includes(':') ? undefined : parse(text);
  } catch {
    return undefined;
  }
}

function formOf(id: string): LicenseForm {
  const tree = parsed(id);
  if (!tree || UNPORTABLE.test(id))
    return { expression: licenseRefOf(id), kind: 'name', refs: [licenseRefOf(id)] };
  const refs = id.match(LICENSE_REF) ?? [];
  if ('license' in tree && !tree.plus && !tree.exception) {
    return { expression: tree.license, kind: refs.length > 0 ? 'name' : 'id', refs };
  }
  const expression = id.replace(/(?<=[ )])(?:and|or|with)(?=[ (])/gi, (word) => word.toUpperCase());
  return { expression, kind: 'expression', refs };
}

/** Gives a function that tells a licence's form. A document has few licences, each many times. */
export function licenseForms(): (id: string) => LicenseForm {
  const forms = new Map<string, LicenseForm>();
  return (id) => forms.get(id) ?? forms.set(id, formOf(id)).get(id)!;
}

const TERM = /^(?:[\w.+-]+(?: WITH [\w.+-]+)?|\([^()]*\))$/;

/**
 * For documents other than SPDX, where a `LicenseRef-…` would mean nothing: licences that are joined
 * by AND come one by one, each reference as its name.
 */
export function withNames(
  licenses: readonly License[],
  extracted: Bom['extracted'],
): readonly License[] {
  if (extracted.size === 0) return licenses;
  return licenses.flatMap((license) => {
    const terms = license.id.split(' AND ');
    const isNamed = terms.some((term) => extracted.get(term)?.name !== undefined);
    if (!isNamed || !terms.every((term) => TERM.test(term))) return license;
    return terms.map((term) => {
      const { name = term.replace(/[()]/g, ''), text } = extracted.get(term) ?? {};
      return { id: name, text: text === name ? undefined : text };
    });
  });
}
