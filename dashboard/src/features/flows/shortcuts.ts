import { type KeyboardEvent as ReactKeyboardEvent, useEffect, useEffectEvent } from 'react';
import type { Draft } from './draft.ts';

const HAS_ITS_OWN_UNDO = 'input, textarea, [data-editor]';

export function useShortcuts({ undo, redo }: Draft, save: () => void) {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const { target, shiftKey } = event;
    if (!(event.metaKey || event.ctrlKey) || !(target instanceof HTMLElement) || target.closest('[role=dialog]'))
      return;
    const key = event.key.toLowerCase();
    const history = !target.closest(HAS_ITS_OWN_UNDO) && { z: shiftKey ? redo : undo, y: redo }[key];
    const action = isSave(event) ? save : history;
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    document.addEventListener('keydown', onKey);
    return () => document.removeEventListener('keydown', onKey);
  }, []);
}

export const isSave = ({ key, ctrlKey, metaKey }: KeyboardEvent) => (ctrlKey || metaKey) && key.toLowerCase() === 's';

export const isRemoval = ({ key }: ReactKeyboardEvent) => key === 'Delete' || key === 'Backspace';
