import { covers, type Scope } from '../../src/plan/scope.js';
import { INDEXED_NAMESPACE, SCANNED_NAMESPACE } from './fields.js';
import { Session, within } from './session.js';

const SIZE = 128;
const FRESH_MS = 60_000;
/** A collection that gives less than a whole sample may be filling up. */
const SMALL_FRESH_MS = 1000;
/** Past this share of a collection, reading it all is quicker than going through an index. */
const BROAD = 0.25;

interface Sample {
  readonly namespaces: readonly unknown[];
  readonly until: number;
}

/**
 * MongoDB uses any index that fits, even for a scope that holds everything. A random sample of each
 * collection tells when it should not. It affects speed only.
 */
export class NamespaceSamples {
  readonly #samples = new Map<string, Sample>();

  /** The copy of the namespace on which to test a scope. */
  async fieldFor({ connection, signal }: Session, name: string, scope: Scope): Promise<string> {
    let sample = this.#samples.get(name);
    if (!sample || sample.until < Date.now()) {
      const pipeline = [
        { $sample: { size: SIZE } },
        { $project: { _id: 0, [SCANNED_NAMESPACE]: 1 } },
      ];
      const found = await within(new Session(connection, false, signal), (session) =>
        session.all(name, pipeline),
      );
      const until = Date.now() + (found.length < SIZE ? SMALL_FRESH_MS : FRESH_MS);
      sample = { namespaces: found.map((document) => document[SCANNED_NAMESPACE]), until };
      this.#samples.set(name, sample);
    }
    const inside = sample.namespaces.filter((namespace) => covers(scope, namespace));
    return inside.length > BROAD * sample.namespaces.length ? SCANNED_NAMESPACE : INDEXED_NAMESPACE;
  }
}
