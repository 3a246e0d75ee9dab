import type { Role } from '../../server/auth/grants.js';
import { createKey } from '../../server/auth/keys.js';
import { openEngineAt } from '../open-engine.js';
import { printObject, type PrintOptions } from '../output/print.js';
import { note } from '../output/streams.js';

interface KeyFlags extends PrintOptions {
  readonly db: string;
  readonly namespace: string;
  readonly name?: string;
  readonly role: string;
  readonly days: number;
  readonly propagate: boolean;
}

export async function run(flags: KeyFlags): Promise<void> {
  const { db, namespace, role, name = role, days, propagate } = flags;
  const roles = [`SYSTEM_ROLE_${role.toUpperCase().replace('-', '_')}` as Role];
  const engine = await openEngineAt(db, {}, {});
  try {
    const key = await createKey(engine, { namespace, name, roles, days, propagate });
    // A table would cut the secret short on a narrow terminal.
    await printObject(key, { outputType: flags.outputType ?? 'json' });
    note('The secret is shown only this once.');
  } finally {
    await engine.close();
  }
}
