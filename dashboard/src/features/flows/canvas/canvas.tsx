import {
  Background,
  type Connection,
  type Edge as Line,
  type NodeChangeset,
  Panel,
  ReactFlow,
  useReactFlow,
} from '@xyflow/react';
import { Maximize, Minus, Plus } from 'lucide-react';
import { type DragEvent, useState } from 'react';
import type { NodeTypeName } from '~core/flows/nodes/index.ts';
import { IconButton } from '~/ui/button.tsx';
import { canConnect, type Edge } from '../graph.ts';
import { Box, type BoxNode } from './box.tsx';
import './canvas.css';
import { boxesOf, type Drawing, linesOf } from './elements.ts';
import { FIT, useFraming } from './framing.ts';
import { BOX, GRID, type Point, snapped } from './layout.ts';

export const DRAGGED_TYPE = 'application/x-postern-node';

const NODE_TYPES = { box: Box };

interface Props extends Drawing {
  onSelect: (id: string | undefined) => void;
  /** The view is fitted again whenever this changes. */
  fitKey?: unknown;
  /** Without them the canvas only shows. */
  edits?: {
    move: (positions: Map<string, Point>) => void;
    connect: (edge: Edge) => void;
    drop: (type: NodeTypeName, position: Point) => void;
  };
}

const edgeOf = ({ source, sourceHandle, target }: Connection | Line) => ({
  from: source,
  port: sourceHandle!,
  to: target,
});

/** Needs a `ReactFlowProvider` around it. */
export function Canvas({ onSelect, fitKey, edits, ...drawing }: Props) {
  const view = useReactFlow();
  // What React Flow knows and the flow does not: each box's size, and where it is while it is dragged.
  const [live, setLive] = useState(new Map<string, Partial<BoxNode>>());
  const boxes = boxesOf(drawing).map((box) => ({ ...box, ...live.get(box.id) }));
  const lines = linesOf(drawing);

  useFraming(boxes, fitKey);

  function follow(changed: { id: string; selected?: boolean }[]) {
    const picked = changed.find(({ id, selected }) => selected && id !== drawing.selected);
    if (picked) onSelect(picked.id);
  }
  function onBoxesChange(changes: NodeChangeset<BoxNode>) {
    const next = changes.applyTo(boxes);
    follow(next);
    setLive(
      new Map(
        next.map(({ id, measured, dragging, position }) => [id, { measured, ...(dragging && { dragging, position }) }]),
      ),
    );
    const dropped = next.filter(
      ({ id, dragging }) => !dragging && changes.getForNode(id).some(({ type }) => type === 'position'),
    );
    if (dropped.length > 0) edits?.move(new Map(dropped.map(({ id, position }) => [id, position])));
  }
  function onDrop(event: DragEvent) {
    const type = event.dataTransfer.getData(DRAGGED_TYPE) as NodeTypeName | '';
    if (!type) return;
    event.preventDefault();
    const { x, y } = view.screenToFlowPosition({ x: event.clientX, y: event.clientY });
    edits?.drop(type, snapped({ x: x - BOX.width / 2, y: y - BOX.height / 2 }));
  }

  return (
    <ReactFlow
      aria-label="Canvas"
      nodes={boxes}
      edges={lines}
      nodeTypes={NODE_TYPES}
      onNodesChange={onBoxesChange}
      onEdgesChange={(changes) => follow(changes.applyTo(lines))}
      onPaneClick={() => onSelect(undefined)}
      onConnect={(connection) => edits?.connect(edgeOf(connection))}
      isValidConnection={(connection) => canConnect(drawing.flow, edgeOf(connection))}
      onDragOver={(event) => event.dataTransfer.types.includes(DRAGGED_TYPE) && event.preventDefault()}
      onDrop={onDrop}
      nodesDraggable={Boolean(edits)}
      nodesConnectable={Boolean(edits)}
      edgesFocusable={Boolean(edits)}
      connectionRadius={48}
      snapToGrid
      snapGrid={[GRID, GRID]}
      minZoom={0.2}
      panOnScroll={Boolean(edits)}
      zoomOnScroll={false}
      preventScrolling={Boolean(edits)}
      deleteKeyCode={null}
      selectionKeyCode={null}
      multiSelectionKeyCode={null}
      panActivationKeyCode={null}
    >
      <Background gap={2 * GRID} size={1.25} />
      <Panel position="bottom-left" className="flex rounded-md border bg-raised shadow-xs">
        <IconButton icon={Minus} label="Zoom out" onClick={() => void view.zoomOut()} />
        <IconButton icon={Plus} label="Zoom in" onClick={() => void view.zoomIn()} />
        <IconButton icon={Maximize} label="Show everything" onClick={() => void view.fitView(FIT)} />
      </Panel>
    </ReactFlow>
  );
}
