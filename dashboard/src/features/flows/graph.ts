// Changes to a flow that is being drawn. Its nodes' settings may be anything that has been typed so far.
import type { Flow, FlowNode } from '~core/flows/flow.ts';
import { reachedFrom, START } from '~core/flows/graph.ts';
import { markedSettings } from '~core/flows/marks.ts';
import { type NodeTypeName, nodeTypes, portsOf } from '~core/flows/nodes/index.ts';
import { START_NAME } from '~core/templates/scope.ts';
import { withPath } from '~/forms/form.ts';
import { freePlaceBelow, type Point } from './canvas/layout.ts';
import { newSettings } from './settings/shape.ts';

export type Edge = Flow['edges'][number];

export const edgeId = ({ from, port, to }: Edge) => `${from}:${to}:${port}`;
export const nodeIn = (flow: Flow, id: string | undefined) => flow.nodes.find((node) => node.id === id);
export const nameIn = (flow: Flow, id: string) => nodeIn(flow, id)?.name ?? START_NAME;
export const referenceTo = (name: string) => `$(${JSON.stringify(name)})`;

export function portsIn(flow: Flow, id: string) {
  const node = nodeIn(flow, id);
  return node ? portsOf(node) : ['out'];
}

export function unusedName(wanted: string, taken: string[], separator = ' ') {
  let name = wanted;
  for (let number = 2; taken.includes(name); number++) name = `${wanted}${separator}${number}`;
  return name;
}

export const namesIn = (flow: Flow) => [START_NAME, ...flow.nodes.map(({ name }) => name)];

export const canConnect = ({ edges }: Flow, edge: Edge) =>
  ![START, edge.from].includes(edge.to) &&
  !reachedFrom(edges, edge.to).has(edge.from) &&
  !edges.some((other) => edgeId(other) === edgeId(edge));

export const connect = (flow: Flow, edge: Edge): Flow => ({ ...flow, edges: [...flow.edges, edge] });

/** Takes out a node with its edges, or one edge. */
export const remove = (flow: Flow, id: string): Flow => ({
  ...flow,
  nodes: flow.nodes.filter((node) => node.id !== id),
  edges: flow.edges.filter((edge) => ![edge.from, edge.to, edgeId(edge)].includes(id)),
});

export const newNodeId = (type: NodeTypeName) => `${type}-${Math.random().toString(36).slice(2, 8)}`;

export function addAt(flow: Flow, id: string, type: NodeTypeName, position: Point): Flow {
  const name = unusedName(type === 'webhook' ? 'Fire webhook' : nodeTypes[type].label, namesIn(flow));
  return { ...flow, nodes: [...flow.nodes, { id, name, type, position, settings: newSettings(type) } as FlowNode] };
}

/** It is always joined to the first port of `from`. Only the user connects another, such as `rejected`. */
export function addAfter(flow: Flow, id: string, type: NodeTypeName, from: string): Flow {
  const port = portsIn(flow, from)[0]!;
  return connect(addAt(flow, id, type, freePlaceBelow(flow, from)), { from, port, to: id });
}

export function duplicate(flow: Flow, node: FlowNode, id: string): Flow {
  const copy = { ...node, id, name: unusedName(node.name, namesIn(flow)), position: freePlaceBelow(flow, node.id) };
  return { ...flow, nodes: [...flow.nodes, copy] };
}

/** Edges follow a branch that is renamed, and go with one that is removed. */
export function replaceNode(flow: Flow, next: FlowNode): Flow {
  const [before, after] = [portsIn(flow, next.id), portsOf(next)];
  const edges = flow.edges.flatMap((edge) => {
    if (edge.from !== next.id || after.includes(edge.port)) return edge;
    return before.length === after.length ? { ...edge, port: after[before.indexOf(edge.port)]! } : [];
  });
  return { ...flow, edges, nodes: flow.nodes.map((node) => (node.id === next.id ? next : node)) };
}

/** An HTTP Request with only the kind of body that it sends. The API refuses the other kinds beside a record. */
export function withoutUnusedBodies(node: FlowNode): FlowNode {
  if (node.type !== 'http') return node;
  const { send, fields, template } = node.settings;
  const bodies = { fields: send === 'fields' ? fields : [], template: send === 'template' ? template : null };
  return { ...node, settings: { ...node.settings, ...bodies } };
}

/** Templates that read the node follow it. */
export function rename(flow: Flow, id: string, name: string): Flow {
  const old = nameIn(flow, id);
  const renamed = (text: string) =>
    text.replace(/\$\(\s*("(?:[^"\\]|\\.)*"|'[^']*')\s*\)/g, (whole, quoted: string) =>
      [JSON.stringify(old), `'${old}'`].includes(quoted) ? referenceTo(name) : whole,
    );
  const follow = (node: FlowNode) =>
    markedSettings(node, 'x-template').reduce(
      (all, { path, text }) =>
        renamed(text) === text ? all : withPath(all, ['settings', ...path.map(String)], renamed(text)),
      node.id === id ? { ...node, name } : node,
    );
  return { ...flow, nodes: flow.nodes.map(follow) };
}
