// Starts real MongoDB servers on loopback, for the tests and the benchmark.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MongoClient } from 'mongodb';

const HOST = '127.0.0.1';
const START_MS = 90_000;

function program(name) {
  const folders = [process.env.TROMMEL_MONGODB_BIN, ...(process.env.PATH ?? '').split(delimiter)];
  const file = process.platform === 'win32' ? `${name}.exe` : name;
  return folders
    .filter(Boolean)
    .map((folder) => join(folder, file))
    .find(existsSync);
}

/** Why no server can start here, if none can. */
export const missing =
  program('mongod') && program('mongos')
    ? undefined
    : 'mongod and mongos are neither on PATH nor in the folder that TROMMEL_MONGODB_BIN names';

export async function freePort() {
  const server = createServer().listen(0, HOST);
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

class Server {
  #child;
  /** The `user:password@` that commands are sent as, once there is access control. */
  login = '';

  constructor(name, port, log, args) {
    Object.assign(this, { name, port, log, args, address: `${HOST}:${port}` });
  }

  get running() {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }

  async command(command) {
    const options = { directConnection: true, serverSelectionTimeoutMS: 500 };
    const client = new MongoClient(`mongodb://${this.login}${this.address}`, options);
    try {
      return await client.db('admin').command(command);
    } finally {
      await client.close();
    }
  }

  async until(ready) {
    for (const end = Date.now() + START_MS; this.running && Date.now() < end; await sleep(50)) {
      if (await this.command({ hello: 1 }).then(ready, () => false)) return;
    }
    const log = existsSync(this.log) ? readFileSync(this.log, 'utf8').slice(-2000) : '';
    throw new Error(`${this.name} on ${this.address} did not start.\n${log}`);
  }

  async start() {
    const common = ['--bind_ip', HOST, '--port', this.port, '--logpath', this.log, '--logappend'];
    const quiet = ['--setParameter', 'diagnosticDataCollectionEnabled=false'];
    const socket = process.platform === 'win32' ? [] : ['--nounixsocket'];
    const args = [...common, ...quiet, ...socket, ...this.args].map(String);
    this.#child = spawn(program(this.name), args, { stdio: 'ignore' });
    await this.until(() => true);
  }

  /** Starts a killed member of a replica set, and waits until it takes writes again. */
  async restart() {
    await this.start();
    await this.until((hello) => hello.isWritablePrimary);
  }

  signal(name) {
    this.#child?.kill(name);
  }

  async kill() {
    if (!this.running) return;
    this.signal('SIGKILL');
    await once(this.#child, 'exit');
  }
}

/** Runs `build`, and gives what it gives with a `stop` that ends its servers and removes their files. */
async function deploy(cacheGb, build) {
  const root = mkdtempSync(join(tmpdir(), 'trommel-mongodb-'));
  const servers = [];
  const abandon = () => {
    for (const server of servers) server.signal('SIGKILL');
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  };
  const interrupted = (signal) => {
    abandon();
    process.kill(process.pid, signal);
  };
  process.on('exit', abandon).once('SIGINT', interrupted).once('SIGTERM', interrupted);
  const stop = async () => {
    await Promise.all(servers.map((server) => server.kill()));
    process.off('exit', abandon).off('SIGINT', interrupted).off('SIGTERM', interrupted);
    abandon();
  };

  const launch = async (name, args) => {
    const port = await freePort();
    const server = new Server(name, port, join(root, `${port}.log`), args);
    servers.push(server);
    await server.start();
    return server;
  };
  const mongod = (name, args = []) => {
    mkdirSync(join(root, name));
    const storage = ['--dbpath', join(root, name), '--wiredTigerCacheSizeGB', cacheGb];
    // The first snapshot after a write waits for the journals of the shards that it left idle.
    return launch('mongod', [...storage, '--journalCommitInterval', 10, ...args]);
  };
  const replicaSet = async (name, role = []) => {
    const server = await mongod(name, ['--replSet', name, '--oplogSize', 256, ...role]);
    const members = [{ _id: 0, host: server.address }];
    await server.command({ replSetInitiate: { _id: name, members } });
    await server.until((hello) => hello.isWritablePrimary);
    return server;
  };

  try {
    return { ...(await build({ root, launch, mongod, replicaSet })), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

const urlOf = (server) => (database) => `mongodb://${server.address}/${database}`;

/** A `mongod` that is in no replica set. */
export function startStandalone() {
  return deploy(0.25, async ({ mongod }) => ({ url: urlOf(await mongod('alone')) }));
}

/** A replica set of one member, with a cache in which the largest object can be written. */
export function startReplicaSet() {
  return deploy(1, async ({ replicaSet }) => {
    const server = await replicaSet('set');
    return { server, url: urlOf(server) };
  });
}

/**
 * A replica set of three members with access control and the smallest cache. `addUser` makes a user of
 * the `admin` database who has some roles on another, and gives that user's URL for it.
 */
export function startThreeMembers() {
  return deploy(0.25, async ({ root, mongod }) => {
    const keyFile = join(root, 'key');
    writeFileSync(keyFile, randomBytes(48).toString('base64'), { mode: 0o600 });
    const args = ['--replSet', 'set', '--oplogSize', 990, '--keyFile', keyFile];
    const members = [];
    for (const name of ['a', 'b', 'c']) {
      members.push(await mongod(name, [...args, '--setParameter', 'enableTestCommands=1']));
    }
    const hosts = members.map(({ address }) => address);
    const settings = { electionTimeoutMillis: 5000, heartbeatIntervalMillis: 500 };
    const config = { _id: 'set', members: hosts.map((host, _id) => ({ _id, host })), settings };
    await members[0].command({ replSetInitiate: config });

    /** Waits until one of some members is the primary. */
    async function primary(among = members) {
      for (const end = Date.now() + START_MS; Date.now() < end; await sleep(100)) {
        for (const member of among.filter(({ running }) => running)) {
          const hello = await member.command({ hello: 1 }).catch(() => ({}));
          if (hello.isWritablePrimary) return member;
        }
      }
      throw new Error('No primary was elected.');
    }
    const pwd = randomBytes(12).toString('hex');
    const createUser = async (name, roles) =>
      (await primary()).command({ createUser: name, pwd, roles, writeConcern: { w: 3 } });
    await createUser('root', ['root']);
    for (const member of members) member.login = `root:${pwd}@`;

    const urlAs = (user, database) =>
      `mongodb://${user}:${pwd}@${hosts}/${database}?replicaSet=set&authSource=admin`;
    async function addUser(db, ...roles) {
      await createUser(
        db,
        roles.map((role) => ({ role, db })),
      );
      return urlAs(db, db);
    }
    return { members, primary, addUser, url: (database) => urlAs('root', database) };
  });
}

/** Two shards behind routers. `url` leads through the first router, and `urls` through each. */
export function startCluster({ cacheGb = 0.25, routers = 1 } = {}) {
  return deploy(cacheGb, async ({ launch, replicaSet }) => {
    const started = await Promise.allSettled([
      replicaSet('config', ['--configsvr']),
      replicaSet('shard0', ['--shardsvr']),
      replicaSet('shard1', ['--shardsvr']),
    ]);
    const failed = started.find(({ status }) => status === 'rejected');
    if (failed) throw failed.reason;
    const [config, ...shards] = started.map(({ value }) => value);
    const route = () => launch('mongos', ['--configdb', `config/${config.address}`]);
    const all = [await route()];
    for (const [i, { address }] of shards.entries()) {
      await all[0].command({ addShard: `shard${i}/${address}` });
    }
    while (all.length < routers) all.push(await route());
    return { shards, url: urlOf(all[0]), urls: all.map(urlOf) };
  });
}
