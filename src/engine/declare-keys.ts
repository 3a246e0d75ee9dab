// Brings a store's claims into line with the unique keys that an engine's kinds declare.
import { Code, TrommelError } from '../errors.js';
import type { Kind } from '../kinds/kind.js';
import { canonicalJson, member, type Json, type JsonObject } from '../value/json.js';
import { shown } from '../wording.js';
import type { Context } from './context.js';
import { internal } from './names.js';
import type { RunTransaction } from './transactor.js';
import { claimKeys, claimsCollection, holderOf, pathsOfClaim } from './unique-keys.js';
import type { WriteSet } from './write-set.js';

/** One record: for each kind, the keys under which all its objects have their claims. */
const DECLARED = [internal('unique-keys'), 'declared'] as const;

async function claimAll(
  writeSet: WriteSet,
  kind: Kind,
  objects: readonly JsonObject[],
): Promise<void> {
  const claims = claimsCollection(kind);
  await writeSet.watchAll(
    claims,
    objects.flatMap((object) => claimKeys(kind, object)),
  );
  for (const object of objects) {
    const uuid = object.uuid as string;
    for (const key of claimKeys(kind, object)) {
      const claim = await writeSet.get(claims, key);
      const holder = claim && claim.uuid !== uuid && (await holderOf(writeSet, kind, key));
      if (!holder) writeSet.put(claims, key, { uuid });
      // Another process may have changed this object since the scan.
      else if (claimKeys(kind, await writeSet.get(kind.kind, uuid)).includes(key)) {
        const message =
          `${kind.kind} declares ${pathsOfClaim(key)} unique, but the stored objects ${shown(holder.uuid)} and ` +
          `${shown(uuid)} have the same. Open the store without that key, and change or delete one.`;
        throw new TrommelError(Code.FAILED_PRECONDITION, 'UNIQUE_KEY_BROKEN', message);
      }
    }
  }
}

async function redeclare(
  context: Context,
  run: RunTransaction,
  kind: Kind,
  keys: Json,
): Promise<void> {
  const record = (value: Json): Promise<void> =>
    run(async (writeSet) =>
      writeSet.put(...DECLARED, { ...(await writeSet.get(...DECLARED)), [kind.kind]: value }),
    );
  // Until the scan is over, no keys are known to hold. Claims stay, since another process may rely on them.
  await record([]);
  if (!kind.unique?.length) return;
  for await (const records of context.database.scan(kind.kind)) {
    await run((writeSet) =>
      claimAll(
        writeSet,
        kind,
        records.map(({ value }) => value),
      ),
    );
  }
  await record(keys);
}

/** Checks and claims the objects of each kind whose keys differ from those that the store last had. */
export async function declareKeys(context: Context, run: RunTransaction): Promise<void> {
  const [declared] = await context.database.get(DECLARED[0], [DECLARED[1]]);
  for (const kind of context.kinds) {
    const keys = (kind.unique ?? []) as Json;
    if (canonicalJson(member(declared?.value, kind.kind) ?? []) === canonicalJson(keys)) continue;
    try {
      await redeclare(context, run, kind, keys);
    } catch (error) {
      // An engine that cannot write cannot break a key either.
      if ((error as TrommelError).reason !== 'STORE_READ_ONLY') throw error;
    }
  }
}
