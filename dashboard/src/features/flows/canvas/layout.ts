import { Graph, layout } from '@dagrejs/dagre';
import type { Flow } from '~core/flows/flow.ts';
import { START } from '~core/flows/graph.ts';
import { portsOf } from '~core/flows/nodes/index.ts';

export type Point = Record<'x' | 'y', number>;

export const GRID = 8;
export const BOX = { width: 224, height: 56 };
const PORTS_HEIGHT = 24;
const GAP = 48;

export const snapped = ({ x, y }: Point) => ({ x: Math.round(x / GRID) * GRID, y: Math.round(y / GRID) * GRID });

export const positionsOf = (flow: Flow) =>
  new Map([[START, flow.startPosition], ...flow.nodes.map(({ id, position }) => [id, position] as const)]);

export const moved = (flow: Flow, positions: Map<string, Point>): Flow => ({
  ...flow,
  startPosition: positions.get(START) ?? flow.startPosition,
  nodes: flow.nodes.map((node) => ({ ...node, position: positions.get(node.id) ?? node.position })),
});

/** A node with several ways out has a row for their names. */
function heightOf(flow: Flow, id: string) {
  const node = flow.nodes.find((each) => each.id === id);
  return BOX.height + (node && portsOf(node).length > 2 ? PORTS_HEIGHT : 0);
}

/** From top to bottom, with what follows a node in the order of its ports. */
export function arranged(flow: Flow): Flow {
  const graph = new Graph().setGraph({ nodesep: GAP, ranksep: GAP });
  const ids = [...positionsOf(flow).keys()];
  // The library keeps its nodes in plain objects, where an id such as `constructor` is not safe.
  const key = (id: string) => `n${ids.indexOf(id)}`;
  const ports = new Map(flow.nodes.map((node) => [node.id, portsOf(node)]));
  const place = ({ from, port }: Flow['edges'][number]) => ports.get(from)?.indexOf(port) ?? 0;
  for (const id of ids) graph.setNode(key(id), { width: BOX.width, height: heightOf(flow, id) });
  for (const { from, to } of flow.edges.toSorted((a, b) => place(a) - place(b))) graph.setEdge(key(from), key(to), {});
  layout(graph, { disableOptimalOrderHeuristic: true });
  const cornerOf = (id: string) => {
    const { x, y, width, height } = graph.node(key(id));
    return snapped({ x: x - width / 2, y: y - height / 2 });
  };
  return moved(flow, new Map(ids.map((id) => [id, cornerOf(id)])));
}

/** A flow from the API or a settings file may have no positions. */
export const placed = (flow: Flow) => ([...positionsOf(flow).values()].every(Boolean) ? flow : arranged(flow));

export function freePlaceBelow(flow: Flow, id: string): Point {
  const positions = positionsOf(flow);
  const above = positions.get(id)!;
  const place = { x: above.x, y: above.y + heightOf(flow, id) + GAP };
  const covers = (other?: Point) =>
    other && Math.abs(other.x - place.x) < BOX.width && Math.abs(other.y - place.y) < BOX.height + PORTS_HEIGHT;
  while ([...positions.values()].some(covers)) place.x += BOX.width + GAP;
  return place;
}
