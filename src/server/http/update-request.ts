import type { UpdateOptions } from '../../engine/api.js';
import { invalid } from '../../errors.js';
import { Fields } from '../../plan/fields.js';
import { isObject, member, type Json, type JsonObject } from '../../value/json.js';
import { folded, isOneSlipFrom, shown } from '../../wording.js';
import { knownMembers, snakeCase, type Shape } from './parameter-names.js';
import type { OpenCall } from './route.js';

const UPDATE: Shape = {
  object: undefined,
  request: { update_mask: undefined, force: undefined, if: undefined },
};

const isUpdateMask = (name: string): boolean =>
  name.length < 20 && isOneSlipFrom(folded(name), 'updatemask');
const isAnyMask = (name: string): boolean => isUpdateMask(name) || /^(?:field_?)?mask$/i.test(name);

const namesMask = (dotted: string): boolean => dotted.split('.').some(isAnyMask);

const namesIn = (value: Json | undefined): string[] => (isObject(value) ? Object.keys(value) : []);

/** A mask anywhere but in its place. Ignoring it would replace all that the body holds. */
function strayMask({ body, query }: OpenCall): string | undefined {
  for (const name of new URLSearchParams(query).keys()) {
    if (namesMask(name) && !/^(?:list|get)_?parameters\./i.test(name)) return `?${name}`;
  }
  for (const section of Object.keys(body)) {
    if (namesMask(section)) return section;
    const stray = namesIn(body[section]).find((name) => {
      if (section === 'object') return isUpdateMask(name);
      if (section !== 'request') return isAnyMask(name);
      return name === 'paths' || (namesMask(name) && snakeCase(name) !== 'update_mask');
    });
    if (stray !== undefined) return `${section}.${stray}`;
  }
  const inner = isObject(body.object) ? namesIn(body.object.request).find(isUpdateMask) : undefined;
  return inner && `object.request.${inner}`;
}

/** Refuses an `if` anywhere but in its `place`. Ignoring it would make the write unconditional. */
export function refuseStrayCondition({ body, query }: OpenCall, place: string): void {
  const inUrl = [...new URLSearchParams(query).keys()].map((name) => `?${name}`);
  const nested = Object.keys(body)
    .filter((section) => member(body[section], 'if') !== undefined)
    .map((section) => `{${shown(section)}: {"if": …}}`);
  if (member(member(body.object, 'request'), 'if') !== undefined) nested.push('object.request.if');
  const flat = [...inUrl, ...Object.keys(body)].filter((name) => /(?:^|[.?])if$/.test(name));
  const stray = [...flat, ...nested].find((name) => snakeCase(name) !== place);
  if (stray === undefined) return;
  const message = `${nested.includes(stray) ? stray : shown(stray)} is not where a condition goes. Send it as ${place}.`;
  throw invalid('INVALID_PARAMETER', message, { field: 'if' });
}

/** The object and the options of a PATCH. */
export function updateOf(call: OpenCall): [JsonObject, UpdateOptions] {
  const stray = strayMask(call);
  if (stray !== undefined) {
    const message = `${shown(stray)} is not where a mask goes. Send {"object": …, "request": {"update_mask": …}}.`;
    throw invalid('INVALID_UPDATE_MASK', message, { field: 'request.update_mask' });
  }
  refuseStrayCondition(call, '{"request": {"if": …}}');
  const body = knownMembers(call.body, UPDATE, '', call.warnings);
  const fields = new Fields(body, ['object', 'request'], '', true);
  const object = fields.raw('object');
  if (!isObject(object)) throw fields.wrong('object', 'the object with the fields to change');
  const request = fields.object('request', ['update_mask', 'force']);
  const options = { update_mask: request.text('update_mask'), force: request.flag('force') };
  // Taken as it came, since a blank condition must be refused rather than read as none.
  const condition = member(fields.raw('request') as Json, 'if') as UpdateOptions['if'];
  return [object, { ...options, if: condition }];
}
