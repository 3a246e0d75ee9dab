// Small pieces that several views share.
import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { isUnreachable } from './api.js';

const ICONS = {
  plus: 'M8 3.5v9M3.5 8h9',
  minus: 'M3.5 8h9',
  close: 'M4 4l8 8M12 4l-8 8',
  right: 'M6 4l4 4-4 4',
  down: 'M4 6l4 4 4-4',
  asc: 'M8 12.5v-9M4.5 7L8 3.5 11.5 7',
  desc: 'M8 3.5v9M4.5 9L8 12.5 11.5 9',
};

export const Icon = ({ name }: { name: keyof typeof ICONS }): JSX.Element => (
  <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
    <path d={ICONS[name]} />
  </svg>
);

interface IconButtonProps {
  readonly icon: keyof typeof ICONS;
  readonly label: string;
  readonly onClick: () => void;
}

export const IconButton = ({ icon, label, onClick }: IconButtonProps): JSX.Element => (
  <button class="icon-button" aria-label={label} title={label} onClick={onClick}>
    <Icon name={icon} />
  </button>
);

export const Failure = ({
  error,
  title = isUnreachable(error) ? 'The server does not answer' : 'The request failed',
}: {
  error: Error;
  title?: string;
}): JSX.Element => (
  <div class="state failure" role="alert">
    <h2>{title}</h2>
    <pre>{error.message}</pre>
    {isUnreachable(error) && (
      <button class="button" onClick={() => location.reload()}>
        Try again
      </button>
    )}
  </div>
);

export const Waiting = ({ children }: { children: ComponentChildren }): JSX.Element => (
  <div class="state waiting" role="status" aria-busy="true">
    <p>{children}</p>
    <progress />
  </div>
);

/** A button with a panel under it, which Escape or a click elsewhere closes. */
export function Popover({
  label,
  children,
}: {
  label: string;
  children: (close: () => void) => ComponentChildren;
}): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const root = useRef<HTMLDivElement>(null);
  const close = (): void => {
    setOpen(false);
    root.current?.querySelector('button')!.focus();
  };
  useLayoutEffect(() => {
    if (!isOpen) return;
    const leave = ({ target }: Event): void => {
      if (!root.current!.contains(target as Node)) setOpen(false);
    };
    root.current!.querySelector<HTMLElement>('.panel :is(input, button)')?.focus();
    const listening = new AbortController();
    for (const type of ['pointerdown', 'focusin'])
      addEventListener(type, leave, { signal: listening.signal });
    return () => listening.abort();
  }, [isOpen]);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Escape' || !isOpen) return;
    event.stopPropagation();
    close();
  };
  return (
    <div class="popover" ref={root} onKeyDown={onKeyDown}>
      <button class="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {label}
        <Icon name="down" />
      </button>
      {isOpen && <div class="panel">{children(close)}</div>}
    </div>
  );
}

export function CopyButton({ text }: { text: string }): JSX.Element {
  const [outcome, setOutcome] = useState<{ text: string; label: string } | undefined>(undefined);
  // A page that is served over plain HTTP from another machine has no clipboard.
  const copy = (): Promise<void> =>
    Promise.resolve()
      .then(() => navigator.clipboard.writeText(text))
      .then(
        () => 'Copied',
        () => 'Select the text to copy it',
      )
      .then((label) => setOutcome({ text, label }));
  return (
    <button class="button primary" aria-live="polite" onClick={copy}>
      {outcome?.text === text ? outcome.label : 'Copy to clipboard'}
    </button>
  );
}

/** Holds a chart, which Plot makes as DOM of its own. */
export function Drawing({ of }: { of: Element | undefined }): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => holder.current!.replaceChildren(...(of ? [of] : [])), [of]);
  return <div class="drawing" ref={holder} />;
}
