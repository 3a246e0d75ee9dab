// Servers and commands of the built package, as processes on loopback.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const CLI = inProject('dist/cli.cjs');

/** Only what is given: the user's own credentials and proxies must not reach a test. */
const environment = (env) => ({ PATH: process.env.PATH, ...env });

export function run(program, args, { env, input = '' } = {}) {
  return new Promise((resolve) => {
    const child = execFile(program, args, { env: environment(env) }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

/** Starts a script, and waits until it says where it listens. */
export async function startServer(args, env) {
  const child = spawn(process.execPath, args, { env: environment(env) });
  const closed = once(child, 'close');
  const output = { stdout: '', stderr: '' };
  child.stderr.on('data', (chunk) => (output.stderr += chunk));
  const url = await new Promise((resolve, reject) => {
    child.stdout.on('data', (chunk) => {
      const [, address] = /^Listening on (\S+)\n/m.exec((output.stdout += chunk)) ?? [];
      if (address) resolve(address);
    });
    closed.then(() => reject(new Error(output.stderr)));
  });
  const [key, secret] = ['key', 'secret'].map(
    (name) => new RegExp(`^ *${name}: +(\\S+)`, 'm').exec(output.stdout)?.[1],
  );
  const stop = async () => {
    child.kill('SIGTERM');
    return (await closed)[0];
  };
  return { url, key, secret, output, stop };
}

export async function signIn(url, { key, secret }) {
  const body = JSON.stringify({ key, secret });
  const { token } = await (await fetch(`${url}/v1/auth/api-key`, { method: 'POST', body })).json();
  return token;
}
