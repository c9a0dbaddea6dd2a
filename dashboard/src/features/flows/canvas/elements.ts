// A flow, its problems and a run's path as the canvas draws them.
import type { Edge } from '@xyflow/react';
import { clsx } from 'clsx';
import type { Run } from '~core/api/run.ts';
import type { Flow } from '~core/flows/flow.ts';
import { reachedFrom, START } from '~core/flows/graph.ts';
import { nodeTypes, portsOf } from '~core/flows/nodes/index.ts';
import { STEP_LOOKS } from '~/features/runs/status.tsx';
import { formatCount, formatMs } from '~/lib/format.ts';
import { edgeId, nameIn, nodeIn } from '../graph.ts';
import { portName, summaryOf } from '../looks.tsx';
import type { BoxData, BoxNode } from './box.tsx';
import { positionsOf } from './layout.ts';

export interface Drawing {
  flow: Flow;
  webhookName: string;
  /** A node's id, or an edge's. */
  selected: string | undefined;
  /** The first of each node that has one. */
  problems?: Map<string, string>;
  run?: Run;
}

function markOf({ path, steps, status: ofRun, moreStepsAfter }: Run, id: string): BoxData['mark'] {
  const own = path.filter(({ nodeId }) => nodeId === id);
  const count = own.reduce((all, { steps: number }) => all + number, 0);
  const tries = steps.filter(({ nodeId, target, type }) => nodeId === id && (!target || type === 'webhook'));
  // A failure that a resume has made up for is history.
  const standing = own.filter(({ status, port }) => status !== 'failed' || port !== null || ofRun !== 'succeeded');
  const status =
    (['failed', 'rejected', 'timed_out', 'succeeded'] as const).find((each) =>
      standing.some((one) => one.status === each),
    ) ?? own[0]?.status;
  if (!status) return undefined;
  const { tone, label } = STEP_LOOKS[status];
  if (count > 1) return { tone, text: `${label} · ${formatCount(count)} steps` };
  return { tone, text: status === 'succeeded' && tries[0] && !moreStepsAfter ? formatMs(tries[0].durationMs) : label };
}

export function boxesOf({ flow, webhookName, selected, problems, run }: Drawing): BoxNode[] {
  const connected = reachedFrom(flow.edges, START);
  function dataOf(id: string): BoxData {
    const node = nodeIn(flow, id);
    if (!node) return { name: webhookName, summary: 'Each event starts here', ports: ['out'] };
    const { label } = nodeTypes[node.type];
    const mark = connected.has(id) ? run && markOf(run, id) : { tone: 'warn' as const, text: 'Not connected' };
    return {
      type: node.type,
      name: node.name,
      summary: summaryOf(node) || label,
      ports: portsOf(node),
      problem: problems?.get(id),
      mark,
      passedBy: run && !run.path.some(({ nodeId }) => nodeId === id),
    };
  }
  return [...positionsOf(flow)].map(([id, position]) => {
    const data = dataOf(id);
    return { id, type: 'box', position: position!, data, ariaLabel: data.name, selected: id === selected };
  });
}

export function linesOf({ flow, selected, run }: Drawing): Edge[] {
  return flow.edges.map((edge) => {
    const { from, port, to } = edge;
    const taken = run?.path.some((each) =>
      from === START ? each.nodeId === to : each.nodeId === from && each.port === port,
    );
    return {
      id: edgeId(edge),
      source: from,
      sourceHandle: port,
      target: to,
      selected: edgeId(edge) === selected,
      zIndex: taken ? 0 : -1,
      className: clsx(port === 'error' && 'of-error', taken && 'taken'),
      ariaLabel: `From ${nameIn(flow, from)} (${portName(nodeIn(flow, from)?.type, port)}) to ${nameIn(flow, to)}${taken ? ', taken' : ''}`,
    };
  });
}
