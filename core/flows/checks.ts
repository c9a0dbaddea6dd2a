// What must hold between the nodes of a flow, each of which is valid by itself.
import { toBytes } from '../bytes.ts';
import { graphLimits } from '../limits.ts';
import { nodesReadBy } from '../templates/references.ts';
import { START_NAME } from '../templates/scope.ts';
import { KiB } from '../units.ts';
import { earlierNodes, type Flow, reachedFrom, START } from './graph.ts';
import { markedSettings } from './marks.ts';
import { type FlowNode, portsOf } from './nodes/index.ts';
import { repeatsIn } from './nodes/node.ts';

type Problems = Generator<[path: (string | number)[], message: string]>;

const nameOf = ({ nodes }: Flow, id: string) => `"${nodes.find((node) => node.id === id)?.name ?? START_NAME}"`;

function* namingProblems({ nodes }: Flow): Problems {
  for (const index of repeatsIn([START, ...nodes.map(({ id }) => id)])) {
    const { id } = nodes[index - 1]!;
    yield [['nodes', index - 1, 'id'], `"${id}" is the id of ${id === START ? 'the webhook itself' : 'another node'}`];
  }
  for (const index of repeatsIn([START_NAME, ...nodes.map(({ name }) => name)])) {
    const taker = nodes[index - 1]!.name === START_NAME ? 'the webhook itself' : 'another node';
    yield [['nodes', index - 1, 'name'], `${taker} has this name`];
  }
}

function* edgeProblems(flow: Flow): Problems {
  const ports = new Map([[START, ['out']], ...flow.nodes.map((node) => [node.id, portsOf(node)] as const)]);
  for (const [index, { from, port, to }] of flow.edges.entries()) {
    const own = ports.get(from);
    if (!own) yield [['edges', index, 'from'], `no node has the id "${from}". A flow starts at "${START}"`];
    else if (!own.includes(port)) {
      yield [['edges', index, 'port'], `${nameOf(flow, from)} has no port "${port}". It has ${own.join(', ')}`];
    }
    if (to === START) yield [['edges', index, 'to'], `${nameOf(flow, from)} cannot lead back to the webhook`];
    else if (!ports.has(to)) yield [['edges', index, 'to'], `no node has the id "${to}"`];
  }
  for (const index of repeatsIn(flow.edges.map(({ from, port, to }) => `${from} ${to} ${port}`))) {
    const { from, to } = flow.edges[index]!;
    yield [['edges', index], `${nameOf(flow, from)} is joined to ${nameOf(flow, to)} twice`];
  }
}

function* cycleProblems(flow: Flow): Problems {
  const first = flow.nodes.find(({ id }) => reachedFrom(flow.edges, id).has(id));
  if (!first) return;
  const later = reachedFrom(flow.edges, first.id);
  const circle = earlierNodes(flow, first.id).filter(({ id }) => later.has(id));
  const index = flow.edges.findIndex(({ from, to }) => to === first.id && later.has(from));
  yield [
    ['edges', index],
    `a flow cannot have a cycle, and one runs through ${circle.map(({ name }) => `"${name}"`).join(', ')}`,
  ];
}

/** A validator's rejection can quote its own errors. */
const readsItself = (node: FlowNode, path: (string | number)[]) => node.type === 'validator' && path[0] === 'rejected';

function* referenceProblems(flow: Flow): Problems {
  for (const [index, node] of flow.nodes.entries()) {
    const readable = [START_NAME, ...earlierNodes(flow, node.id).map(({ name }) => name)];
    for (const { path, text, kind } of markedSettings(node, 'x-template')) {
      for (const name of new Set(nodesReadBy(text, kind))) {
        if (readable.includes(name) || (name === node.name && readsItself(node, path))) continue;
        const cause = flow.nodes.some((other) => other.name === name) ? 'does not come earlier' : 'is not in this flow';
        const choices = readable.map((choice) => `"${choice}"`).join(', ');
        yield [['nodes', index, 'settings', ...path], `$("${name}") ${cause}. This node can read ${choices}`];
      }
    }
  }
}

function* sizeProblems(flow: Flow): Problems {
  if (toBytes(JSON.stringify(flow)).length > graphLimits.bytes) {
    yield [['nodes'], `a flow can be at most ${graphLimits.bytes / KiB} KiB as JSON`];
  }
}

/** Each check relies on those before it, so only the first that finds something reports. */
export function graphProblems(flow: Flow) {
  for (const check of [sizeProblems, namingProblems, edgeProblems, cycleProblems, referenceProblems]) {
    const problems = [...check(flow)];
    if (problems.length > 0) return problems;
  }
  return [];
}
