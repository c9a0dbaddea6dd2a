import { type KeyboardEvent, useState } from 'react';
import { flushSync } from 'react-dom';
import { name as nameSchema } from '~core/api/common.ts';
import { type FieldProps, Labelled } from '~/forms/labelled.tsx';
import { useSteady } from '~/forms/steady.ts';
import { Input } from '~/ui/inputs.tsx';
import { isSave } from '../shortcuts.ts';

interface Props extends Omit<FieldProps, 'name'> {
  value: string;
  taken: string[];
  onRename: (name: string) => void;
}

/** For a name that other things refer to. It changes only once it is whole, and free. */
export function NameInput({ value, taken, onRename, ...words }: Props) {
  const [typed, setTyped] = useState<string | null>(null);
  const { data: wanted = value, error } = nameSchema.safeParse(typed ?? value);
  const problem =
    error?.issues[0]?.message ?? (wanted !== value && taken.includes(wanted) ? 'This name is taken.' : undefined);
  const shownProblem = useSteady(problem);
  function finish() {
    if (!problem && wanted !== value) onRename(wanted);
    setTyped(null);
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Enter' && !isSave(event.nativeEvent)) return;
    // The editor's shortcut runs next. It must see the new name, and must not save under the old one.
    if (!problem) return flushSync(finish);
    event.preventDefault();
    event.stopPropagation();
  }
  return (
    <Labelled {...words} problem={shownProblem}>
      {(control) => (
        <Input
          {...control}
          value={typed ?? value}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={onKeyDown}
          onBlur={finish}
        />
      )}
    </Labelled>
  );
}
