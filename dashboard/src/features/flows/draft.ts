// The flow as it is being edited. The browser's tab keeps it until it is saved or discarded.
import { useBlocker } from '@tanstack/react-router';
import { useEffect, useMemo, useState } from 'react';
import type { FlowView } from '~core/api/flow.ts';
import type { Flow } from '~core/flows/flow.ts';
import { useSession } from '~/app/session.ts';
import { placed } from './canvas/layout.ts';
import { nodeIn, withoutUnusedBodies } from './graph.ts';

const UNDO_STEPS = 200;

interface History {
  /** Keeps the bodies that "Send" has switched off, so that switching back restores them. */
  flow: Flow;
  /** The saved version on which it builds, and that version's flow. */
  base: { version: number; flow: Flow };
  past: Flow[];
  future: Flow[];
  /** Changes in a row with the same topic, such as typing in one field, are undone together. */
  topic?: string;
}

const baseOf = ({ version, nodes, edges, startPosition }: FlowView) => ({
  version,
  flow: placed({ nodes, edges, startPosition }),
});

function fresh(saved: FlowView): History {
  const base = baseOf(saved);
  return { flow: base.flow, base, past: [], future: [] };
}

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** What is shown, checked, tested and saved. Settings that were not edited stay exactly as they are stored. */
const effective = (flow: Flow, base: Flow): Flow => ({
  ...flow,
  nodes: flow.nodes.map((node) =>
    isSame(node.settings, nodeIn(base, node.id)?.settings) ? node : withoutUnusedBodies(node),
  ),
});

export function useDraft(saved: FlowView) {
  const key = `postern.flow.${useSession().me.user?.id}.${saved.webhookId}`;
  const [history, setHistory] = useState<History>(() => ({
    ...fresh(saved),
    ...JSON.parse(sessionStorage.getItem(key) ?? '{}'),
  }));
  const { flow, base, past, future } = history;
  const shown = useMemo(() => effective(flow, base.flow), [flow, base]);
  const isUnsaved = useMemo(() => !isSame(shown, base.flow), [shown, base]);
  const isOutdated = saved.version > base.version;
  if (isOutdated && !isUnsaved) setHistory(fresh(saved));

  useEffect(() => {
    if (isUnsaved) sessionStorage.setItem(key, JSON.stringify({ flow, base }));
    else sessionStorage.removeItem(key);
  }, [key, isUnsaved, flow, base]);
  useBlocker({ shouldBlockFn: () => false, enableBeforeUnload: isUnsaved });

  const change = (edit: (now: Flow) => Flow, topic?: string) =>
    setHistory((now) => {
      const next = edit(now.flow);
      if (isSame(next, now.flow)) return now;
      const earlier = topic && topic === now.topic ? now.past : [...now.past, now.flow].slice(-UNDO_STEPS);
      return { base: now.base, flow: next, past: earlier, future: [], topic };
    });

  return {
    flow: shown,
    version: base.version,
    isUnsaved,
    /** Someone else has saved meanwhile. */
    isOutdated,
    change,
    undo:
      past.length > 0 &&
      (() => setHistory({ base, flow: past.at(-1)!, past: past.slice(0, -1), future: [flow, ...future] })),
    redo:
      future.length > 0 &&
      (() => setHistory({ base, flow: future[0]!, past: [...past, flow], future: future.slice(1) })),
    /** Back to what is saved, in a step that can be undone. */
    discard: () => setHistory({ ...fresh(saved), past: [...past, flow] }),
    /** What was edited while `sent` was on its way stays unsaved. */
    markSaved: (sent: Flow, version: number) =>
      setHistory((now) => ({ ...now, topic: undefined, base: { version, flow: sent } })),
  };
}

export type Draft = ReturnType<typeof useDraft>;
