// What scripts/check-release.js does not hold against today's build.

/** The release's tests of its own internals. */
export const PRIVATE = [
  'test/auth/policies.test.js',
  'test/cli/{flags,output}.test.js',
  'test/columns/{interleaving,large-tables,structures}.test.js',
  'test/explain/survey.test.js',
  'test/files/properties.test.js',
  'test/mongodb/failures.test.js',
  'test/package/reasons.test.js',
  'test/{stream,value}/**',
];

/** For each addition, and each change in docs/upgrading.md, the tests and examples that expect the old result. */
export const CORRECTIONS = {
  'Decimal text is a number in ranges, sorts and sums': [
    'test/filter/compile.test.js: equals the naive evaluation',
    'test/filter/compile.test.js: v > 9',
    'test/filter/compile.test.js: v <= 1.5',
    'test/query/rules.test.js: the filter v > 9',
    'test/query/rules.test.js: the filter v <= 1.5',
    'test/query/rules.test.js: groups the operator undefined gives 13.5',
    'test/query/rules.test.js: groups the operator avg gives 4.5',
  ],
  'More strings are times': [
    'test/files/csv.test.js: warns once of "uuid,due_date\\na,2024-01-31 10:00"',
    'test/filter/compile.test.js: v == date(2024-01-01T00:00:00Z)',
    'test/filter/parse.test.js: errors a > ‸date(2024-01-01T00:00:00): Add a zone',
    'test/filter/parse.test.js: errors a > ‸date(2024-01-01 10:30): Write a real time',
    'test/query/rules.test.js: the filter v == date(2024-01-01T00:00:00Z)',
  ],
  'The command and explain warn of values that cannot be read': [
    'test/explain/explain.test.js: counts are right, both ways agree, and an empty answer has a hint',
  ],
  'A broken row is reported whatever the filter': [
    'test/files/forms.test.js: a broken row that cannot match is checked only for being whole, unless strict',
  ],
  'A malformed sort.path has a new message': ['test/cli/list.test.js: wrong call or input 7'],
  'A MongoDB store has format 2': [
    'test/mongodb/store.test.js: a replica set format 1 keeps this document',
  ],
  'One process cannot open an LMDB folder with both releases': [
    'test/stores/faults.test.js: lmdb when the Nth call fails, the caller is told, and objects and columns agree',
  ],
  'There are two more built-in kinds': [
    'test/kinds/catalogue.test.js: every built-in kind takes a plain body, and has a schema that says so',
  ],
  '--limit is a flag': ['test/cli/list.test.js: wrong call or input 1'],
  'objectsIndexed leaves out objectsPlaced': [
    'test/columns/work.test.js: long work that is aborted while it builds a column leaves the column to the next query',
  ],
  'update_time rises with every update': [
    'test/engine/update.test.js: what changes the masked paths change, and nothing else',
    'test/engine/update.test.js: SystemConfig an update without a uuid creates it, and then changes it',
  ],
  'A Namespace out of reach is 404': [
    'test/auth/roles.test.js: a key that does not propagate cannot force the deletion of a child, which takes its keys along',
    'test/engine/reach.test.js: out of reach a forced delete needs the whole subtree, and a Namespace record its namespace',
  ],
  'A document with nothing at the row path gives no rows': [
    'test/files/forms.test.js: a broken row names a row path that it lacks',
  ],
  'NaN and Infinity are null': [
    'test/files/forms.test.js: a broken row 19: fails with its line, or is skipped',
  ],
  'A CSV header may repeat a name, or have one as the prefix of another': [
    'test/files/csv.test.js: refuses "uuid,a,a.b\\nx,1,\\ny,,2\\nz,1,2\\n"',
    'test/files/forms.test.js: refuses a whole file: 4',
  ],
};

/** It starts zstd-wasm again while the server is using it, and so may fail to decode a sound body. */
export const UNRELIABLE = ['test/http/wire.test.js: Accept-Encoding zstd gives zstd'];
