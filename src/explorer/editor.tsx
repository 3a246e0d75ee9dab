// One line of the language: a filter, or a list of columns.
import {
  acceptCompletion,
  autocompletion,
  closeCompletion,
  completionStatus,
  moveCompletionSelection,
  selectedCompletion,
  startCompletion,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { linter, type Diagnostic } from '@codemirror/lint';
import { EditorState, Prec, type Extension } from '@codemirror/state';
import { Decoration, EditorView, keymap, placeholder } from '@codemirror/view';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { parsing } from '../cli/output/layout.js';
import type { TrommelError } from '../errors.js';
import { parseList, parseWithin } from '../filter/parse.js';
import { filterSource } from '../filter/syntax-error.js';
import { complete, tokensOf, type Vocabulary } from './completion.js';

interface EditorProps extends Vocabulary {
  readonly id: string;
  readonly label: string;
  readonly example: string;
  readonly value: string;
  /** Called with a text that parses, on Enter or when the focus leaves. */
  readonly onSubmit: (text: string) => void;
}

function problemIn(text: string, { syntax, measures, label }: EditorProps): Diagnostic | undefined {
  const source = { ...filterSource(text), title: label.toLowerCase() };
  try {
    if (syntax === 'filter') parseWithin(source, parsing());
    else parseList(source, syntax, { ...parsing(), measures });
    return undefined;
  } catch (error) {
    const { message, position } = error as TrommelError;
    const from = position?.offset ?? 0;
    const to = from + /^\S*/.exec(text.slice(from))![0].length;
    // The mark takes the place of the message's excerpt and caret, which are its indented lines.
    return {
      from,
      to,
      severity: 'error',
      message: message.replace(/\n {2}.*/g, '').replaceAll('\n', ' '),
    };
  }
}

const colouring = (props: () => EditorProps): Extension =>
  EditorView.decorations.compute(['doc'], ({ doc }) =>
    Decoration.set(
      tokensOf(doc.toString(), props().syntax).tokens.map(({ tokenType, startOffset, image }) =>
        Decoration.mark({ class: `token-${tokenType.name}` }).range(
          startOffset,
          startOffset + image.length,
        ),
      ),
    ),
  );

/** Tab takes the first completion, unless another has been picked. */
function takeCompletion(view: EditorView): boolean {
  if (completionStatus(view.state) !== 'active') return false;
  if (!selectedCompletion(view.state)) moveCompletionSelection(true)(view);
  return acceptCompletion(view);
}

export function Editor(props: EditorProps): JSX.Element {
  const latest = useRef(props);
  latest.current = props;
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView | null>(null);
  const [problem, setProblem] = useState<string | undefined>(undefined);

  useLayoutEffect(() => {
    const submit = (view: EditorView): boolean => {
      const text = view.state.doc.toString().trim();
      const found = problemIn(text, latest.current);
      closeCompletion(view);
      setProblem(found?.message);
      if (!found && text !== latest.current.value) latest.current.onSubmit(text);
      return true;
    };
    const extensions = [
      EditorView.cspNonce.of(document.querySelector('style')!.nonce!),
      EditorView.contentAttributes.of({ 'aria-label': props.label }),
      // A carriage return in a quoted value must stay one.
      EditorState.lineSeparator.of('\n'),
      EditorView.lineWrapping,
      placeholder(props.example),
      history(),
      colouring(() => latest.current),
      // Nothing is picked at first, so that Enter runs what was typed.
      autocompletion({
        override: [(context) => complete(context, latest.current)],
        selectOnOpen: false,
        icons: false,
        interactionDelay: 0,
        activateOnCompletion: ({ type }) => type === 'keyword' || type === 'function',
      }),
      linter(({ state }) => [problemIn(state.doc.toString(), latest.current) ?? []].flat(), {
        delay: 400,
      }),
      Prec.high(
        keymap.of([
          { key: 'Enter', run: submit },
          { key: 'Tab', run: takeCompletion },
          { key: 'ArrowDown', run: startCompletion },
        ]),
      ),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.domEventHandlers({
        blur: (_, view) => void (document.hasFocus() && submit(view)),
        click: (_, view) => void (view.state.doc.length === 0 && startCompletion(view)),
      }),
      EditorView.updateListener.of(({ docChanged }) => docChanged && setProblem(undefined)),
    ];
    editor.current = new EditorView({
      parent: parent.current!,
      doc: props.value,
      selection: { anchor: props.value.length },
      extensions,
    });
    return () => editor.current!.destroy();
  }, []);

  useLayoutEffect(() => {
    const view = editor.current!;
    // A change forces a layout, for which the requests of a click should not wait.
    const frame = requestAnimationFrame(() => {
      if (view.state.doc.toString().trim() === props.value) return;
      const changes = { from: 0, to: view.state.doc.length, insert: props.value };
      view.dispatch({ changes, selection: { anchor: props.value.length } });
    });
    return () => cancelAnimationFrame(frame);
  }, [props.value]);

  return (
    <div class="editor" id={props.id} data-invalid={problem !== undefined}>
      <div ref={parent} />
      {problem && (
        <p class="problem" role="alert">
          {problem}
        </p>
      )}
    </div>
  );
}
