import { Handle, type Node, type NodeProps, Position, useUpdateNodeInternals } from '@xyflow/react';
import { clsx } from 'clsx';
import { useEffect } from 'react';
import type { Tone } from '~/ui/badge.tsx';
import { Badge } from '~/ui/badge.tsx';
import { NodeIcon, portName } from '../looks.tsx';
import { BOX } from './layout.ts';

export type BoxData = {
  /** None for the webhook itself. */
  type?: string;
  name: string;
  summary: string;
  ports: string[];
  problem?: string;
  mark?: { tone: Tone; text: string };
  /** The run on show did not come here. */
  passedBy?: boolean;
};

export type BoxNode = Node<BoxData, 'box'>;

const BORDERS = {
  neutral: 'border-edge',
  accent: 'border-accent',
  good: 'border-good',
  warn: 'border-warn',
  bad: 'border-bad',
};

export function Box({ id, data, selected, isConnectable }: NodeProps<BoxNode>) {
  const { type, name, summary, ports, problem, mark, passedBy } = data;
  const ways = ports.filter((port) => port !== 'error');
  const measureHandles = useUpdateNodeInternals();
  const handles = JSON.stringify(ports);
  useEffect(() => measureHandles(id), [id, handles, measureHandles]);
  const way = (port: string) => (
    <Handle id={port} type="source" position={Position.Bottom} isConnectable={isConnectable} />
  );
  return (
    <div
      style={{ width: BOX.width }}
      className={clsx(
        'rounded-lg border',
        BORDERS[problem ? 'bad' : (mark?.tone ?? (selected ? 'accent' : 'neutral'))],
        passedBy ? 'border-dashed bg-sunken' : 'bg-raised shadow-xs',
        selected && 'ring-3 ring-accent/30',
      )}
    >
      {type && <Handle type="target" position={Position.Top} isConnectable={isConnectable} />}
      <div className={clsx('flex h-13.5 items-center gap-2.5 px-2.5', passedBy && 'text-muted grayscale')}>
        <NodeIcon type={type} />
        <div className="min-w-0 *:truncate">
          <p title={name} className="font-medium">
            {name}
          </p>
          <p title={problem ?? summary} className={clsx('text-xs', problem ? 'text-bad' : 'text-muted')}>
            {problem ?? summary}
          </p>
        </div>
      </div>
      {mark && (
        <span className="absolute -top-2.5 right-2 flex">
          <Badge tone={mark.tone}>{mark.text}</Badge>
        </span>
      )}
      {ways.length > 1 ? (
        <div className="flex h-6 divide-x border-t text-center text-[0.6875rem]/5 text-muted">
          {ways.map((port) => (
            <div key={port} title={portName(type, port)} className="relative min-w-0 flex-1">
              <p className="truncate px-1">{portName(type, port)}</p>
              {way(port)}
            </div>
          ))}
        </div>
      ) : (
        way(ways[0]!)
      )}
      {type && (
        <Handle
          id="error"
          type="source"
          title="On an error"
          className="of-error"
          position={Position.Right}
          isConnectable={isConnectable}
        />
      )}
    </div>
  );
}
