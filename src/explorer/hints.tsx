// What explain says: why nothing matches, or why an answer may not be the one that was meant.
import type { JSX } from 'preact';
import type { Hint } from '../explain/explanation.js';
import { figure } from '../wording.js';
import { whenIdle } from './api.js';
import { withHint, without } from './fixes.js';
import { Failure } from './parts.js';
import type { KindProps } from './props.js';
import { useAnswer } from './use-answer.js';

function HintList({ hints, view, change }: KindProps & { hints: readonly Hint[] }): JSX.Element {
  return (
    <ul class="hints">
      {hints.map((hint) => {
        const fixed = withHint(view.filter ?? '', hint);
        return (
          <li key={hint.message}>
            <p>{hint.message}</p>
            {fixed && (
              <button
                class="button primary"
                title={fixed}
                onClick={() => change({ filter: fixed })}
              >
                Use <code>{hint.suggestion}</code>
              </button>
            )}
          </li>
        );
      })}
    </ul>
  );
}

export function NoMatch(props: KindProps): JSX.Element {
  const { collection, change } = props;
  const { filter = '' } = props.view;
  const { value, error, pending } = useAnswer(filter, (signal) =>
    collection.explain({ filter }, signal),
  );
  if (error) return <Failure error={error} />;
  return (
    <div class="state no-match" aria-busy={pending}>
      <h2>No row matches</h2>
      {pending ? (
        <p class="note">Looking for the reason…</p>
      ) : (
        <HintList {...props} hints={value!.hints} />
      )}
      {!pending && value!.conditions.length > 0 && (
        <table class="conditions">
          <thead>
            <tr>
              <th>Condition</th>
              <th class="numeric">Matches alone</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {value!.conditions.map(({ condition, matched }) => (
              <tr key={condition}>
                <td>
                  <code>{condition}</code>
                </td>
                <td class="numeric">
                  {figure(matched)} of {figure(value!.in_scope)}
                </td>
                <td>
                  <button
                    class="link"
                    aria-label={`Remove ${condition}`}
                    onClick={() => change({ filter: without(filter, condition) || undefined })}
                  >
                    Remove
                  </button>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </div>
  );
}

export function Warnings(props: KindProps): JSX.Element {
  const { collection, question } = props;
  const { filter, summary, sort } = question.parameters;
  const asked = filter || summary || sort ? { filter, summary, sort } : undefined;
  const { value, pending } = useAnswer(asked, async (signal) => {
    await whenIdle(signal);
    // An empty answer shows every hint in its own place.
    return (await collection.count(filter as string | undefined, signal)) === 0
      ? []
      : collection.warnings(asked!, signal);
  });
  return (
    <div class="warnings" role="status" data-pending={pending}>
      {!pending && !!value?.length && <HintList {...props} hints={value} />}
    </div>
  );
}
