import { ReactFlowProvider } from '@xyflow/react';
import { useState } from 'react';
import type { FlowView } from '~core/api/flow.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { START } from '~core/flows/graph.ts';
import type { NodeTypeName } from '~core/flows/nodes/index.ts';
import { useResource } from '~/api/queries.ts';
import { useSession } from '~/app/session.ts';
import { SampleProvider } from '~/editor/sample.tsx';
import { useRun } from '~/features/runs/queries.ts';
import { Button } from '~/ui/button.tsx';
import { Notice } from '~/ui/notice.tsx';
import { Loaded } from '~/ui/states.tsx';
import { toast } from '~/ui/toast.tsx';
import { Canvas } from './canvas/canvas.tsx';
import { arranged, moved, type Point } from './canvas/layout.ts';
import { useDraft } from './draft.ts';
import { addAfter, addAt, connect, type Edge, newNodeId, nodeIn, remove } from './graph.ts';
import { Palette } from './palette.tsx';
import { inFull, problemsOf } from './problems.ts';
import { useSaving } from './saving.ts';
import { isRemoval, useShortcuts } from './shortcuts.ts';
import { SidePanel } from './side-panel.tsx';
import { TestDialog } from './test-dialog.tsx';
import { TestBar, Toolbar } from './toolbar.tsx';

const LOOK_FOR_OTHERS_MS = 10_000;

function Editor({ webhook, saved }: { webhook: WebhookView; saved: FlowView }) {
  const { can } = useSession();
  const editable = can('webhooks:write');
  const draft = useDraft(saved);
  const { flow, change } = draft;
  const { problems, noteRefusal, isSaving, save } = useSaving(webhook.id, draft);
  const [selected, select] = useState<string>();
  const [arrangements, setArrangements] = useState(0);
  const [testing, setTesting] = useState(false);
  const [testId, setTestId] = useState<string>();
  const test = useRun(testId).data;

  /** Or else it leads to the first problem. */
  function ifSound(act: () => void) {
    const [first] = problemsOf(flow);
    if (!first) return act();
    select(first.nodeId);
    setTestId(undefined);
    toast(inFull(flow, first), 'bad');
  }
  const saveOver = (version: number) => ifSound(() => save(version));
  function saveDraft() {
    if (draft.isUnsaved && !draft.isOutdated && !isSaving) saveOver(draft.version);
  }
  useShortcuts(draft, saveDraft);

  function add(type: NodeTypeName, position?: Point) {
    const id = newNodeId(type);
    const above = selected === START ? START : (nodeIn(flow, selected)?.id ?? flow.nodes.at(-1)?.id ?? START);
    change((now) => (position ? addAt(now, id, type, position) : addAfter(now, id, type, above)));
    select(id);
  }
  function arrange() {
    change(arranged);
    setArrangements(arrangements + 1);
  }
  const edits = {
    drop: add,
    move: (positions: Map<string, Point>) =>
      change((now) => moved(now, positions), `move ${[...positions.keys()].join()}`),
    connect: (edge: Edge) => change((now) => connect(now, edge)),
  };
  const resolutions = (
    <>
      <Button small onClick={draft.discard}>
        Keep theirs
      </Button>
      <Button small busy={isSaving} onClick={() => saveOver(saved.version)}>
        Save mine over it
      </Button>
    </>
  );
  return (
    <>
      {draft.isOutdated && (
        <Notice tone="warn" title="Someone else changed this flow" actions={resolutions}>
          They saved version {saved.version} while you were editing. Your changes are not saved.
        </Notice>
      )}
      {problems
        .filter(({ nodeId }) => !nodeId)
        .map((problem, index) => (
          <Notice key={index} tone="bad">
            {inFull(flow, problem)}
          </Notice>
        ))}
      <div className="flex flex-col overflow-hidden rounded-lg border lg:-mb-12 lg:h-[calc(100dvh-11.5rem)] lg:min-h-128">
        <Toolbar
          {...{ draft, editable, problems, isSaving }}
          onSelect={select}
          onArrange={arrange}
          onTest={can('events:write') && (() => ifSound(() => setTesting(true)))}
          onSave={saveDraft}
        />
        {test && <TestBar run={test} onClose={() => setTestId(undefined)} />}
        <div className="flex min-h-0 flex-1 max-lg:flex-col">
          <div className="flex min-w-0 flex-1 max-xl:flex-col">
            {editable && <Palette onAdd={add} />}
            <div
              className="relative min-w-0 grow max-lg:h-104"
              onKeyDown={(event) =>
                editable && selected && selected !== START && isRemoval(event) && change((now) => remove(now, selected))
              }
            >
              <Canvas
                flow={flow}
                webhookName={webhook.name}
                selected={selected}
                onSelect={select}
                problems={
                  new Map(problems.toReversed().map((problem) => [problem.nodeId ?? '', inFull(flow, problem)]))
                }
                run={test}
                fitKey={arrangements}
                edits={editable ? edits : undefined}
              />
              {flow.nodes.length === 0 && (
                <p className="pointer-events-none absolute inset-x-6 top-[62%] mx-auto max-w-xs text-center text-muted">
                  A flow checks, reshapes and acts on every event, beside its deliveries.{' '}
                  {editable ? 'Add a node to begin.' : 'This webhook has none.'}
                </p>
              )}
            </div>
          </div>
          <SidePanel
            {...{ webhook, draft, selected, problems, test, editable }}
            savedIds={saved.nodes.map(({ id }) => id)}
            onSelect={select}
          />
        </div>
      </div>
      {testing && (
        <TestDialog
          {...{ webhook, flow }}
          isUnsaved={draft.isUnsaved}
          node={nodeIn(flow, selected)}
          lastTestId={testId}
          onStarted={setTestId}
          onRefused={noteRefusal}
          onClose={() => setTesting(false)}
        />
      )}
    </>
  );
}

export default function FlowTab({ webhook }: { webhook: WebhookView }) {
  const saved = useResource<FlowView>(`/webhooks/${webhook.id}/flow`, {}, { everyMs: LOOK_FOR_OTHERS_MS });
  return (
    <SampleProvider webhookId={webhook.id}>
      <ReactFlowProvider>
        <Loaded query={saved}>{(flow) => <Editor webhook={webhook} saved={flow} />}</Loaded>
      </ReactFlowProvider>
    </SampleProvider>
  );
}
