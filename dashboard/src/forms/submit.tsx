import { useMutation } from '@tanstack/react-query';
import { type MouseEvent, type ReactNode, useRef, useState } from 'react';
import type { FieldProblem } from '~core/errors.ts';
import { ApiError } from '~/api/client.ts';
import { refresh } from '~/api/queries.ts';
import { Button } from '~/ui/button.tsx';
import { DialogButtons } from '~/ui/dialog.tsx';
import { Notice } from '~/ui/notice.tsx';
import { type Form, FormContext, isWithin, withPath } from './form.ts';

export interface Submission<T = unknown, Result = unknown> extends Form<T> {
  submit: () => void;
  /** The same, and says whether it succeeded. */
  attempt: () => Promise<boolean>;
  busy: boolean;
  error: Error | null;
  result: Result | undefined;
}

/** A form that is sent as a whole. Name its fields as the API does, and the API's refusals land on them. */
export function useSubmission<T, Result>(initial: T, send: (values: T) => Promise<Result>): Submission<T, Result> {
  const [values, setValues] = useState(initial);
  const [unfinished, setUnfinished] = useState<FieldProblem[]>([]);
  const [tried, setTried] = useState(false);
  const { mutateAsync, reset, isPending, error, data } = useMutation({
    mutationFn: send,
    onSuccess: () => void refresh(),
  });
  // `isPending` changes only with the next render, and a second click can come before that.
  const isSending = useRef(false);
  async function attempt() {
    setTried(true);
    if (unfinished.length > 0 || isSending.current) return false;
    isSending.current = true;
    // The failure is in `error`.
    return mutateAsync(values)
      .then(
        () => true,
        () => false,
      )
      .finally(() => (isSending.current = false));
  }
  return {
    values,
    problems: [...(tried ? unfinished : []), ...(error instanceof ApiError ? error.fields : [])],
    busy: isPending,
    error,
    result: data,
    set(name, value, { problem } = {}) {
      setValues((all) => withPath(all, name, value));
      const own = problem ? [{ path: name, message: problem }] : [];
      setUnfinished((all) => [...all.filter(({ path }) => !isWithin(path, name)), ...own]);
      if (error) reset();
    },
    leave() {},
    attempt,
    submit: () => void attempt(),
  };
}

interface Props {
  form: Submission;
  action: string;
  danger?: boolean;
  disabled?: boolean;
  onCancel?: () => void;
  children: ReactNode;
}

/** A quick server can answer between the two clicks. */
function ignoreDoubleClick(event: MouseEvent) {
  if (event.detail > 1) event.preventDefault();
}

export function SubmitForm({ form, action, danger, disabled, onCancel, children }: Props) {
  return (
    <form
      className="stack group"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        form.submit();
      }}
    >
      <FormContext value={form}>{children}</FormContext>
      {form.error && (
        <div className="group-has-data-problem:hidden">
          <Notice tone="bad">{form.error.message}</Notice>
        </div>
      )}
      <DialogButtons>
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button
          type="submit"
          variant={danger ? 'danger' : 'primary'}
          busy={form.busy}
          disabled={disabled}
          onClick={ignoreDoubleClick}
        >
          {action}
        </Button>
      </DialogButtons>
    </form>
  );
}
