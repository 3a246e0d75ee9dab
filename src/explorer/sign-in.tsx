// The API's own sign-in: a key for a token, or a token from one of its browser flows.
import type { ComponentChildren, JSX } from 'preact';
import { useState } from 'preact/hooks';
import { API_URL, hasToken, setToken, tokenFor } from './api.js';

/** For each browser flow: its name, its route, and what it must be told. */
const FLOWS: Readonly<Record<string, readonly [label: string, route: string, asks?: string]>> = {
  google: ['Google', 'google'],
  github: ['GitHub', 'github'],
  gitlab: ['GitLab', 'gitlab'],
  email: ['Send a link', 'login', 'email'],
  sso: ['Single sign-on', 'sso', 'tenant'],
};

function Form({
  action,
  onSubmit,
  children,
}: {
  action: string;
  onSubmit: (values: Record<string, string>) => unknown;
  children?: ComponentChildren;
}): JSX.Element {
  const submit = (event: Event): void => {
    event.preventDefault();
    const data = [...new FormData(event.currentTarget as HTMLFormElement)];
    onSubmit(Object.fromEntries(data.map(([name, value]) => [name, String(value).trim()])));
  };
  return (
    <form onSubmit={submit}>
      {children}
      <button class={action === 'Sign in' ? 'button primary' : 'button'}>{action}</button>
    </form>
  );
}

const Input = ({ name, isSecret }: { name: string; isSecret?: boolean }): JSX.Element => (
  <label>
    {name[0]!.toUpperCase() + name.slice(1)}
    {isSecret ? (
      <input name={name} type="password" required />
    ) : (
      <input name={name} required spellcheck={false} />
    )}
  </label>
);

export function SignIn({ refusal }: { refusal: Error }): JSX.Element {
  const methods = document.body.dataset.signIn!.split(' ');
  const flows = methods.flatMap((method) => (FLOWS[method] ? [FLOWS[method]] : []));
  const [failure, setFailure] = useState<Error | undefined>(undefined);
  const problem = failure ?? (hasToken() ? refusal : undefined);
  return (
    <div class="card sign-in">
      <h1>Sign in to Trommel</h1>
      {problem && (
        <p class="problem" role="alert">
          {problem.message}
        </p>
      )}
      {methods.includes('key') ? (
        <Form
          action="Sign in"
          onSubmit={({ key, secret }) => tokenFor(key!, secret!).then(setToken, setFailure)}
        >
          <Input name="key" />
          <Input name="secret" isSecret />
        </Form>
      ) : (
        <p class="note">Sign in to the application that serves this page, and then reload it.</p>
      )}
      {flows.length > 0 && (
        <p class="note">These open a tab that ends with a token to paste below.</p>
      )}
      {flows.map(([label, route, asks]) => (
        <Form
          key={route}
          action={label}
          onSubmit={(values) =>
            open(
              `${API_URL}/v1/auth/${route}?${new URLSearchParams({ ...values, redirect: 'headless' })}`,
              '_blank',
              'noopener',
            )
          }
        >
          {asks && <Input name={asks} />}
        </Form>
      ))}
      <Form action="Use the token" onSubmit={({ token }) => setToken(token)}>
        <Input name="token" isSecret />
      </Form>
    </div>
  );
}
