import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { shell } from '@codemirror/legacy-modes/mode/shell';
import { EditorState, type Extension } from '@codemirror/state';
import { Decoration, EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { isPlaceholder, languageOf, splitAtBraces } from '$contract/sweeps';
import { styleNonce } from './style-nonce';

const colours = HighlightStyle.define([
  { tag: [tags.comment, tags.meta], color: 'var(--quiet)' },
  { tag: [tags.keyword, tags.standard(tags.variableName)], color: 'var(--odd)' },
  { tag: [tags.string, tags.special(tags.string), tags.quote], color: 'var(--good)' },
  { tag: tags.definition(tags.variableName), color: 'var(--running)' },
  { tag: [tags.number, tags.attributeName], color: 'var(--waiting)' },
]);

const theme = EditorView.theme({
  '&': { height: '100%', fontSize: '12px' },
  '&.cm-focused': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--font-code)', lineHeight: '1.6', fontVariantLigatures: 'none' },
  '.cm-content': { padding: '8px 0', caretColor: 'var(--text)' },
  '.cm-gutters': { border: 'none', background: 'transparent', color: 'var(--text-soft)' },
  '.cm-lineNumbers .cm-gutterElement': { minWidth: '32px', paddingRight: '6px' },
  '.placeholder, .placeholder *': {
    borderRadius: '3px',
    background: 'var(--surface-selected)',
    color: 'var(--accent-text)',
  },
});

const PLACEHOLDER = Decoration.mark({ class: 'placeholder' });
const markPlaceholders = EditorView.decorations.compute(['doc'], ({ doc }) => {
  const script = doc.toString();
  let end = 0;
  const marks = splitAtBraces(script, 'shell', languageOf(script)).flatMap((part) => {
    const start = end;
    end += (typeof part === 'string' ? part : part.text).length;
    return isPlaceholder(part) ? PLACEHOLDER.range(start, end) : [];
  });
  return Decoration.set(marks);
});

/** A shell script editor. Without `onEdit` it only shows the script. */
export function editorSetup(label: string, onEdit?: (text: string) => void): Extension[] {
  const common = [
    EditorView.cspNonce.of(styleNonce()),
    EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
    EditorView.lineWrapping,
    StreamLanguage.define(shell),
    syntaxHighlighting(colours),
    lineNumbers(),
    theme,
  ];
  if (!onEdit) return [...common, EditorState.readOnly.of(true)];
  const report = EditorView.updateListener.of(({ docChanged, state }) => docChanged && onEdit(state.doc.toString()));
  return [...common, history(), keymap.of([...defaultKeymap, ...historyKeymap]), markPlaceholders, report];
}
