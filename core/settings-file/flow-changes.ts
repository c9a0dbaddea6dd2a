import type { FieldChange } from '../api/plan.ts';
import { pathText } from '../api/validate.ts';
import type { Flow } from '../flows/flow.ts';
import { differences, valueAt } from './trees.ts';

/** Nodes go by their ids, so that one which is put in between does not make all later ones differ. */
const treeOf = ({ nodes, edges, startPosition }: Flow) => ({
  nodes: nodes.map(({ name }) => name),
  edges: edges.map(({ from, port, to }) => `${port === 'out' ? from : `${from}.${port}`} -> ${to}`),
  startPosition,
  node: Object.fromEntries(nodes.map((node) => [node.id, node])),
});

/** A node that is added or removed shows in the list of names, and not field by field. */
export function flowChanges(before: Flow | undefined, after: Flow): FieldChange[] {
  const [from, to] = [treeOf(before ?? { nodes: [], edges: [] }), treeOf(after)];
  const isInBoth = (id: string) => Object.hasOwn(from.node, id) && Object.hasOwn(to.node, id);
  const paths = differences(from, to);
  const listChanges = paths.some(([field]) => field === 'nodes');
  return paths
    .filter(([field, id]) => field !== 'node' || isInBoth(`${id}`) || !listChanges)
    .map((path) => ({ path: pathText(path), from: valueAt(from, path) ?? null, to: valueAt(to, path) ?? null }));
}
