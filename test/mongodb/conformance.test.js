import { mongodb } from 'trommel/mongodb';
import { conformance } from 'trommel/testing';
import { test } from 'vitest';
import { startCluster, startReplicaSet } from './cluster.js';
import { describeOn, PATIENT } from './support.js';

for (const [title, start] of [
  ['conformance on a replica set', startReplicaSet],
  ['conformance on two shards', startCluster],
]) {
  describeOn(title, start, (servers) => {
    const create = () => mongodb(servers.freshUrl(), PATIENT);
    for (const { name, run } of conformance(create)) test(name, run);
  });
}
