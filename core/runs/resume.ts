// Whether a failed run can continue under a later version of its flow.
import type { Flow, FlowNode } from '../flows/flow.ts';
import { holdsDestinations, reachedFrom, START } from '../flows/graph.ts';
import { markedSettings } from '../flows/marks.ts';
import { nodesReadBy } from '../templates/references.ts';
import type { RunState, Step, Task } from './state.ts';

type Steps = ReadonlyMap<number, Step>;

/** The steps from the start of the flow up to this one. */
function stepsUpTo(steps: Steps, number: number): Step[] {
  const step = steps.get(number);
  return step ? [...stepsUpTo(steps, step.parent), step] : [];
}

/** Whether a new run could still come to the node through these same steps. */
function isStillWired({ edges }: Flow, before: Step[], nodeId: string): boolean {
  const ids = [START, ...before.map((step) => step.nodeId), nodeId];
  return ids.slice(1).every((to, index) => edges.some((edge) => edge.from === ids[index] && edge.to === to));
}

const nodesFrom = (flow: Flow, nodeId: string) => {
  const ids = reachedFrom(flow.edges, nodeId).add(nodeId);
  return flow.nodes.filter(({ id }) => ids.has(id));
};

const namesReadBy = (node: FlowNode) =>
  markedSettings(node, 'x-template').flatMap(({ text, kind }) => nodesReadBy(text, kind));

function missingResult(latest: Flow, before: Step[], nodeId: string): string | undefined {
  const toCome = nodesFrom(latest, nodeId);
  // On an unchanged path, a node that did not run is on another branch, and a new run would not have its result either.
  const mayBeAbsent = isStillWired(latest, before, nodeId);
  for (const reader of toCome) {
    for (const name of namesReadBy(reader)) {
      const source = latest.nodes.find((node) => node.name === name);
      if (!source || toCome.includes(source)) continue;
      const step = before.find((each) => each.nodeId === source.id);
      if (step ? step.type !== source.type : !mayBeAbsent) {
        return `"${reader.name}" reads the result of "${name}", which did not run before the failure`;
      }
    }
  }
  return undefined;
}

const hasNode = (task: Task) => 'nodeId' in task;

/** Why the run cannot be resumed under `latest`. `steps` are those that led to its failed tasks. */
export function resumeProblem(state: RunState, steps: Steps, own: Flow | null, latest: Flow | null) {
  const tasks = new Map(state.failed.filter(hasNode).map((task) => [`${task.parent} ${task.nodeId}`, task]));
  if (tasks.size === 0) return undefined;
  if (!latest) return 'the webhook no longer has a flow';

  const connected = nodesFrom(latest, START);
  const checked = new Set<string>();
  for (const { nodeId, parent, kind, ...task } of tasks.values()) {
    const [was, node] = [own?.nodes ?? [], connected].map((nodes) => nodes.find(({ id }) => id === nodeId));
    const isMidConversation = kind === 'tool' || 'resumption' in task;
    if (!node || (isMidConversation && node.type !== 'ai')) {
      return `the node "${was?.name ?? nodeId}", where the run stopped, has been removed or disconnected`;
    }
    // The items of a Split come by the same path.
    const before = stepsUpTo(steps, parent);
    const path = [...before.map((step) => step.nodeId), nodeId].join('/');
    const problem = !checked.has(path) && missingResult(latest, before, nodeId);
    if (problem) return problem;
    checked.add(path);
  }

  const holder = state.hold?.passed === false ? connected.find(holdsDestinations) : undefined;
  const nodeIds = new Set([...tasks.values()].map(({ nodeId }) => nodeId));
  const isToCome = [...nodeIds].some((id) => nodesFrom(latest, id).some(holdsDestinations));
  return holder && !isToCome ? `the deliveries wait for "${holder.name}", which the run would not reach` : undefined;
}
