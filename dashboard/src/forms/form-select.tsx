import { type ComponentProps, type KeyboardEvent, useRef, useState } from 'react';
import { Select } from '~/ui/inputs.tsx';
import { useForm } from './form.ts';
import { hasLeft } from './text-fields.tsx';

/**
 * A list in a form. Arrow keys and letters change a closed list's value with every press, so in a form that saves
 * itself such a choice waits until the list is left or Enter is pressed. Escape takes it back.
 */
export function FormSelect(props: ComponentProps<typeof Select>) {
  const { holdChoice } = useForm();
  const [held, setHeld] = useState<string | null>(null);
  const isKeyDown = useRef(false);
  if (!holdChoice) return <Select {...props} />;

  function hold(choice: string | null) {
    setHeld(choice);
    holdChoice?.(choice === null ? null : () => apply(choice));
  }
  function apply(choice: string) {
    hold(null);
    if (choice !== props.value) props.onChange(choice);
  }
  function onKeyDown(event: KeyboardEvent) {
    const { key, altKey } = event;
    const opensList = key === 'Enter' || altKey || (key === ' ' && held === null);
    isKeyDown.current = !opensList;
    if (held === null || (key !== 'Enter' && key !== 'Escape')) return;
    event.preventDefault();
    event.stopPropagation();
    if (key === 'Enter') apply(held);
    else hold(null);
  }
  const release = () => (isKeyDown.current = false);
  return (
    <Select
      {...props}
      value={held ?? props.value}
      onChange={(choice) => (isKeyDown.current ? hold(choice) : apply(choice))}
      onKeyDown={onKeyDown}
      onKeyUp={release}
      onPointerDown={release}
      onBlur={(event) => {
        release();
        if (held !== null && hasLeft(event)) apply(held);
      }}
    />
  );
}
