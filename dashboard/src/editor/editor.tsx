import { lazy, Suspense } from 'react';
import type { EditorProps } from './code-editor.tsx';

const CodeEditor = lazy(() => import('./code-editor.tsx'));

/** The code editor, which is loaded when it first shows. */
export const Editor = (props: EditorProps) => (
  <Suspense fallback={<div aria-busy className="control" style={{ height: `${(props.lines ?? 1) * 1.25}rem` }} />}>
    <CodeEditor {...props} />
  </Suspense>
);
