import { invalid } from '../errors.js';
import type { Kind } from '../kinds/kind.js';
import { validatorOf, type Validator } from '../kinds/validate.js';
import { invalidObject, type FieldFault, type FieldPath } from '../kinds/violations.js';
import { withoutPaths, withPathsOf } from '../mask/hidden-paths.js';
import { refuseMisplacedPaths } from '../mask/misplaced-path.js';
import { applyMask, withValue } from '../mask/update-mask.js';
import { canonicalJson, isObject, type JsonObject } from '../value/json.js';
import { printPath, startsWith, type Path } from '../value/path.js';
import { memberAt } from '../value/values-at.js';
import { denied } from './access.js';
import { admit } from './admit.js';
import { distinct, enginePathsOf, FULL_NAME, type CheckedUpdate } from './check-update.js';
import { insert } from './create.js';
import { isNamespaceKind } from './namespaces.js';
import { stampCreated, stampUpdated } from './stamp.js';
import { updateClaims } from './unique-keys.js';
import { hasFixedPlace, putObject, secretsOf, withSecrets } from './write-only.js';
import { checkWritable, refuseHidden, tenantFaults, type WriteTarget } from './write-target.js';

const NAME: Path = ['meta', 'name'];

function differ(a: JsonObject, b: JsonObject, path: Path): boolean {
  const [left, right] = [memberAt(a, path), memberAt(b, path)];
  if (left === undefined || right === undefined) return left !== right;
  return left !== right && canonicalJson(left) !== canonicalJson(right);
}

/** The changed object. Fields that the engine sets stay, even in a section that was replaced. */
function applied(
  kind: Kind,
  before: JsonObject,
  { body, paths, masked }: CheckedUpdate,
): JsonObject {
  let after = applyMask(before, body, paths);
  if (masked) refuseMisplacedPaths(before, body, paths, enginePathsOf(kind));
  for (const path of enginePathsOf(kind)) {
    const section = memberAt(after, path.slice(0, -1));
    // A section of the wrong type is left for validation to refuse.
    const absent = (section ?? null) === null && path[0] !== 'context';
    if ((isObject(section) || absent) && memberAt(after, path) !== memberAt(before, path)) {
      after = withValue(after, path, memberAt(before, path));
    }
  }
  return after;
}

/** The same for a caller, who changes only what is visible. Hidden values stay as they were. */
function appliedFor(target: WriteTarget, before: JsonObject, change: CheckedUpdate): JsonObject {
  const hidden = target.access.hidden(target.kind);
  const named = change.paths.find((path) => hidden.some((prefix) => startsWith(path, prefix)));
  if (named) throw denied(`write ${printPath(named)}`);
  const after = applied(target.kind, withoutPaths(before, hidden), change);
  if (hidden.length === 0) return after;
  refuseHidden(target, after);
  return withPathsOf(before, after, hidden, (at) => {
    throw denied(
      `replace ${printPath(at)}, which may hold hidden values; a list there can only be added to`,
    );
  }) as JsonObject;
}

/** A path and all its prefixes. */
const prefixesOf = <Key>(path: readonly Key[]): Key[][] =>
  path.map((_, last) => path.slice(0, last + 1));

function among(paths: readonly FieldPath[]): (path: FieldPath) => boolean {
  const known = new Set(paths.map((path) => JSON.stringify(path)));
  return (path) => known.has(JSON.stringify(path));
}

/** A masked path whose parent in the body is no object would silently clear the field. */
function parentFaults({ body, paths }: CheckedUpdate): FieldFault[] {
  const parents = paths.flatMap((path) => prefixesOf(path.slice(0, -1)));
  const wrong = parents.filter((parent) => typeof (memberAt(body, parent) ?? {}) !== 'object');
  return distinct(wrong).map((path) => ({ path, description: 'must be an object' }));
}

/** The faults that an update introduces. A loaded row may already have had others. */
function newFaults(
  validate: Validator,
  before: JsonObject,
  after: JsonObject,
  change: CheckedUpdate,
): FieldFault[] {
  const faults = validate(after, change.force);
  if (faults.length === 0) return faults;
  const changed = change.paths.filter((path) => differ(before, after, path));
  const isChanged = among(changed);
  const holdsChange = among(changed.flatMap(prefixesOf));
  const wasWrong = among(validate(before, change.force).map(({ path }) => path));
  return faults.filter(({ path }) => {
    const outwards = prefixesOf(path);
    return holdsChange(path) || outwards.some(isChanged) || !outwards.some(wasWrong);
  });
}

function refuseRename(kind: Kind, before: JsonObject, { body, paths }: CheckedUpdate): void {
  const asked = applyMask(before, body, paths);
  // A replaced `spec` that leaves the full name out keeps it.
  const named =
    kind.kind === 'Namespace' && memberAt(asked, FULL_NAME) ? [NAME, FULL_NAME] : [NAME];
  const path = named.find((each) => differ(before, asked, each));
  if (!path) return;
  throw invalid('CANNOT_RENAME', `A ${kind.kind} cannot be renamed.`, { field: printPath(path) });
}

/** Refuses a change for the faults of its result, and for those of its body. */
function refuseFaults(
  { namespace }: WriteTarget,
  change: CheckedUpdate,
  found: FieldFault[],
): void {
  const own = change.masked ? parentFaults(change) : tenantFaults(change.body, namespace);
  if (own.length + found.length > 0) throw invalidObject(own.concat(found));
}

/** Changes an object that the write set has read. Gives it as it will be stored. */
export async function updateObject(
  target: WriteTarget,
  stored: JsonObject,
  change: CheckedUpdate,
): Promise<JsonObject> {
  const { context, writeSet, kind, access } = target;
  checkWritable(target, stored);
  const secrets = await secretsOf(writeSet, kind, stored.uuid as string);
  const before = withSecrets(stored, secrets);
  // No caller can read a secret to send it back, so only a mask that names it clears it.
  const kept = secrets
    .filter(hasFixedPlace)
    .filter(({ parent, key }) => !change.paths.some((path) => startsWith(path, [...parent, key])));
  const after = withSecrets(appliedFor(target, before, change), kept);
  if (isNamespaceKind(context, kind.kind)) refuseRename(kind, before, change);
  const hidden = access.hidden(kind);
  const validate = await validatorOf(kind);
  const faults = newFaults(validate, before, after, change);
  const isShown = ({ path }: FieldFault): boolean =>
    !hidden.some((prefix) =>
      startsWith(
        path.filter((key) => typeof key === 'string'),
        prefix,
      ),
    );
  refuseFaults(target, change, faults.filter(isShown));
  // The faults that remain are at hidden paths, so they are not named.
  const wasWrong = among(
    faults.length > 0 ? validate(before, change.force).map(({ path }) => path) : [],
  );
  if (faults.some(({ path }) => !wasWrong(path))) throw denied('make this change');
  const stamped = admit(stampUpdated(after, context.now(), access.author), context.limits);
  const updated = putObject(writeSet, kind, stamped);
  checkWritable(target, stored, updated);
  await updateClaims(writeSet, kind, [[stored, updated]]);
  return updated;
}

/** Creates the namespace's one object of a singleton kind, from an update. */
export async function createSingleton(
  target: WriteTarget,
  change: CheckedUpdate,
): Promise<JsonObject> {
  const { context, kind, namespace, access } = target;
  const blank = { meta: { name: kind.singleton! }, spec: {} };
  const before = stampCreated(context, kind.kind, namespace, blank, access.author);
  const after = appliedFor(target, before, change);
  refuseFaults(target, change, (await validatorOf(kind))(after, change.force));
  return insert(target, { ...after, uuid: before.uuid });
}
