import { useMutation } from '@tanstack/react-query';
import { useDeferredValue, useEffect, useMemo, useState } from 'react';
import type { FlowView } from '~core/api/flow.ts';
import type { Flow } from '~core/flows/flow.ts';
import { ApiError, request } from '~/api/client.ts';
import { refresh, remember } from '~/api/queries.ts';
import { toast } from '~/ui/toast.tsx';
import type { Draft } from './draft.ts';
import { byNode, type FlowProblem, problemsOf } from './problems.ts';

/** A draft's problems, those that only the server can find included, and the way to save it. */
export function useSaving(webhookId: string, draft: Draft) {
  const path = `/webhooks/${webhookId}/flow`;
  const checked = useDeferredValue(draft.flow);
  const own = useMemo(() => problemsOf(checked), [checked]);
  const [refusal, setRefusal] = useState<{ flow: Flow; problems: FlowProblem[] }>();

  function noteRefusal(error: unknown, flow = draft.flow) {
    if (error instanceof ApiError) setRefusal({ flow, problems: byNode(flow, error.fields) });
  }
  const {
    mutate,
    isPending,
    error: failure,
    variables,
  } = useMutation({
    async mutationFn({ flow, revision }: { flow: Flow; revision: number }) {
      const saved: FlowView = await (await request('POST', path, { body: flow, revision })).json();
      draft.markSaved(flow, saved.version);
      await remember(path, saved);
    },
    onMutate: () => setRefusal(undefined),
    onError(error, { flow }) {
      noteRefusal(error, flow);
      // The editor shows a conflict once it has read the other version.
      if (!(error instanceof ApiError && error.status === 412)) toast(error.message, 'bad');
    },
    onSettled: () => void refresh(),
  });
  // The newer version may be this editor's own, from a save whose reply was lost. Repeating that save tells.
  const lostSave = failure instanceof ApiError && failure.code === 'unreachable' ? variables : undefined;
  useEffect(() => {
    if (lostSave && draft.isOutdated) mutate(lostSave);
  }, [lostSave, draft.isOutdated, mutate]);
  return {
    problems: refusal?.flow === draft.flow && own.length === 0 ? refusal.problems : own,
    noteRefusal,
    isSaving: isPending,
    save: (revision: number) => mutate({ flow: draft.flow, revision }),
  };
}
