import { mongodb } from 'trommel/mongodb';
import { conformance } from 'trommel/testing';
import { describe, test } from 'vitest';
import { testCases } from '../support/cases.js';
import { testEmbedding } from '../support/embedding.js';
import { testRaces } from '../support/races.js';
import { startCluster, startReplicaSet } from './cluster.js';
import { describeOn, PATIENT } from './support.js';

const freshStore = (servers) => () => mongodb(servers.freshUrl(), PATIENT);

function testConformance(servers) {
  for (const { name, run } of conformance(freshStore(servers))) test(name, run);
}

describeOn('conformance on two shards', startCluster, testConformance);

describeOn('conformance on a replica set', startReplicaSet, (servers) => {
  testConformance(servers);
  describe('query cases', () => testCases(freshStore(servers)));
  testEmbedding(freshStore(servers), { propertyRuns: 4 });
  testRaces('mongodb', mongodb, () => servers.freshUrl(), PATIENT);
});
