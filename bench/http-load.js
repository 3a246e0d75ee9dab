// The load generator of the http suite, in a process of its own. It runs one job for each message.
import autocannon from 'autocannon';

const list = (parameters) =>
  `/v1/namespaces/acme/findings?${new URLSearchParams(
    Object.entries({ traverse: true, page_size: 5, ...parameters }).map(([name, value]) => [
      `list_parameters.${name}`,
      value,
    ]),
  )}`;

/** No two of these share a filter, a path, a namespace or a route. The last four are refused. */
const MIXED = [
  (n) => ({ path: list({ filter: `spec.field_${n} == ${n} or meta.name == "name ${n}"` }) }),
  (n) => ({ path: list({ filter: `meta.description matches "(?i)word${n}"`, count: true }) }),
  (n) => ({ path: list({ filter: `context.id != pr-${n}`, mask: `meta.name,spec.masked_${n}` }) }),
  (n) => ({ path: list({ 'sort.path': `spec.sorted_${n}` }) }),
  (n) => ({ path: list({ 'group.aggregation_paths': `spec.level,spec.grouped_${n}` }) }),
  (n) => ({
    method: 'POST',
    path: `/v1/namespaces/acme.team-${n}/queries`,
    body: JSON.stringify({
      spec: { query_spec: { kind: 'Project', list_parameters: { filter: `uuid != ${n}x` } } },
    }),
  }),
  (n) => ({ path: `/v1/namespaces/acme/findings/missing-${n}` }),
  (n) => ({ path: `/no/route/${n}` }),
  (n) => ({ path: list({ filter: `broken ${n} (` }) }),
  (n) => ({ path: list({}), headers: { authorization: `Bearer bad.token.${n}` } }),
];

let sent = 0;
const mixed = [
  { setupRequest: (request) => ({ ...request, ...MIXED[sent % MIXED.length](sent++) }) },
];

function summary({ requests, duration, latency, errors, statusCodeStats }) {
  const statuses = Object.keys(statusCodeStats).map(Number);
  const { p99, max } = latency;
  return { perSecond: requests.total / duration, p99, max, errors, statuses };
}

// Jobs run at once, and the rest stop when the first is done, which autocannon sees at its next sample.
process.on('message', async (jobs) => {
  const runs = jobs.map((job) =>
    autocannon({ requests: mixed, timeout: 60, sampleInt: 10, ...job }),
  );
  await runs[0];
  for (const run of runs.slice(1)) run.stop();
  process.send((await Promise.all(runs)).map(summary));
});
process.on('disconnect', () => process.exit());
