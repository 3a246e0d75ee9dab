// Tells SPDX ids and expressions from other names of licences.
import { createHash } from 'node:crypto';
import parse from 'spdx-expression-parse';
import type { Bom, License } from './component.js';

export interface LicenseForm {
  /** As an SPDX expression, unless it is a name. */
  readonly expression: string;
  /** `id` is one licence of the SPDX list, and `ref` one `LicenseRef-…`. */
  readonly kind: 'id' | 'ref' | 'expression' | 'name';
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
export const spdxIdOf = (prefix: string, text: string, more = ''): string =>
  `${prefix}-${text.slice(0, 80).replace(/[^A-Za-z\d.]+/g, '-')}-${sha256(text + more).slice(0, 16)}`;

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
  if (!tree || UNPORTABLE.test(id)) return { expression: id, kind: 'name', refs: [] };
  const refs = id.match(LICENSE_REF) ?? [];
  if ('license' in tree && !tree.plus && !tree.exception) {
    return { expression: tree.license, kind: refs.length > 0 ? 'ref' : 'id', refs };
  }
  const expression = id.replace(/(?<=[ )])(?:and|or|with)(?=[ (])/gi, (word) => word.toUpperCase());
  return { expression, kind: 'expression', refs };
}

/** Gives a function that tells a licence's form. A document has few licences, each many times. */
export function licenseForms(): (id: string) => LicenseForm {
  const forms = new Map<string, LicenseForm>();
  return (id) => forms.get(id) ?? forms.set(id, formOf(id)).get(id)!;
}

/** The parts that an expression joins with AND, each without its brackets. It need not be valid. */
function termsOf(expression: string): string[] {
  const terms = [''];
  let depth = 0;
  for (const token of expression.split(/([()]| AND | OR )/)) {
    depth += Number(token === '(') - Number(token === ')');
    if (depth === 0 && token === ' OR ') return [expression];
    if (depth === 0 && token === ' AND ') terms.push('');
    else terms[terms.length - 1] += token;
  }
  return terms.map((term) => term.trim().replace(/^\(([^()]*)\)$/, '$1')).filter(Boolean);
}

/**
 * For where a `LicenseRef-…` would mean nothing: licences that are joined by AND come one by one,
 * with each reference as its name and text.
 */
export function withNames(
  licenses: readonly License[],
  extracted: Bom['extracted'],
): readonly License[] {
  if (extracted.size === 0) return licenses;
  return licenses.flatMap((license) => {
    if (!license.id.match(LICENSE_REF)?.some((ref) => extracted.has(ref))) return license;
    return termsOf(license.id).map((term) => {
      const texts = new Set<string>();
      const id = term.replace(LICENSE_REF, (ref) => {
        const { name = ref, text = name } = extracted.get(ref) ?? {};
        if (text !== name) texts.add(text);
        return name;
      });
      return { id, text: [...texts].join('\n\n') || undefined };
    });
  });
}
