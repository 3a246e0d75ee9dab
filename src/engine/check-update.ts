// Checks an update's body and options, before any object is read.
import { invalid } from '../errors.js';
import type { Kind } from '../kinds/kind.js';
import { invalidObject } from '../kinds/violations.js';
import { schemaHasList } from '../kinds/whole-schema.js';
import { pastLimit, type Limits } from '../limits.js';
import { parseMask } from '../mask/read-mask.js';
import { refuseListPath, wrongMask } from '../mask/update-mask.js';
import { declaresList } from '../plan/context.js';
import { isObject, type JsonObject } from '../value/json.js';
import { printPath, startsWith, type Path } from '../value/path.js';
import { longerThan } from '../value/text.js';
import { abortable } from './call-options.js';
import { checkKey } from './names.js';
import { ENGINE_PATHS } from './stamp.js';

/** A checked request to update one object. */
export interface CheckedUpdate {
  /** Absent for the one object of a singleton kind. */
  readonly uuid: string | undefined;
  readonly body: JsonObject;
  readonly paths: readonly Path[];
  /** Whether the caller named the paths, or they are those that the body holds. */
  readonly masked: boolean;
  readonly force: boolean;
}

export const FULL_NAME: Path = ['spec', 'full_name'];

export const enginePathsOf = (kind: Kind): readonly Path[] =>
  kind.kind === 'Namespace' ? [...ENGINE_PATHS, FULL_NAME] : ENGINE_PATHS;

const isEngineSet = (kind: Kind, path: Path): boolean =>
  enginePathsOf(kind).some((fixed) => startsWith(path, fixed));

/** What an update without a mask replaces: the body's sections, and its fields of `meta`. */
function pathsHeld(kind: Kind, body: JsonObject): Path[] {
  const { meta } = body;
  const paths = Object.keys(body).flatMap((key) => {
    if (key !== 'meta' || (meta !== null && !isObject(meta))) return [[key]];
    return Object.keys(meta ?? {}).map((field) => [key, field]);
  });
  return paths.filter((path) => !isEngineSet(kind, path));
}

export function checkUpdate(
  kind: Kind,
  body: JsonObject,
  options: unknown,
  limits: Limits,
): CheckedUpdate {
  const given = abortable(options, ['update_mask', 'force', 'if', 'signal']);
  const text = given.text('update_mask') ?? '';
  if (longerThan(text, limits.maskBytes))
    throw pastLimit(limits, 'maskBytes', { field: 'update_mask' });
  const listed = parseMask(text, 'update_mask');
  if (!listed && text.includes(',')) {
    throw invalid('INVALID_UPDATE_MASK', 'update_mask names no path.', { field: 'update_mask' });
  }
  const mask = listed && distinct(listed);
  for (const path of mask ?? []) {
    if (path.length > limits.objectDepth) {
      throw pastLimit(limits, 'objectDepth', { field: 'update_mask' });
    }
    if (isEngineSet(kind, path)) throw wrongMask(path, 'the engine sets it');
    refuseListPath(path, (prefix) => declaresList(kind, prefix) || schemaHasList(kind, prefix));
  }
  const named = (body.uuid ?? '') !== '';
  if (!named && kind.singleton === undefined) {
    throw invalidObject([{ path: ['uuid'], description: 'is required: it names what to update' }]);
  }
  return {
    uuid: named ? checkKey(body.uuid) : undefined,
    body,
    paths: mask ?? pathsHeld(kind, body),
    masked: mask !== undefined,
    force: given.flag('force') ?? false,
  };
}

export const distinct = (paths: Path[]): Path[] => [
  ...new Map(paths.map((path) => [printPath(path), path])).values(),
];
