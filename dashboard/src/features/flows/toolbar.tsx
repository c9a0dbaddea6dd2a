import { Link } from '@tanstack/react-router';
import { CircleAlert, FlaskConical, Network, Redo2, Undo2, X } from 'lucide-react';
import type { Run } from '~core/api/run.ts';
import { RunBadge } from '~/features/runs/status.tsx';
import { plural } from '~/lib/format.ts';
import { Button, IconButton } from '~/ui/button.tsx';
import { Menu } from '~/ui/menu.tsx';
import type { Draft } from './draft.ts';
import { nameIn } from './graph.ts';
import { type FlowProblem, inFull } from './problems.ts';

interface Props {
  draft: Draft;
  editable: boolean;
  problems: FlowProblem[];
  isSaving: boolean;
  onSelect: (id: string | undefined) => void;
  onArrange: () => void;
  onTest: (() => void) | false;
  onSave: () => void;
}

export function Toolbar({ draft, editable, problems, isSaving, onSelect, onArrange, onTest, onSave }: Props) {
  const { flow, version, isUnsaved, undo, redo } = draft;
  const saved = version === 0 ? 'No flow yet' : `Version ${version} is live`;
  return (
    <div className="flex min-h-11 flex-wrap items-center gap-x-1 gap-y-1.5 border-b p-1.5">
      {editable && (
        <>
          <IconButton icon={Undo2} label="Undo" disabled={!undo} onClick={undo || undefined} />
          <IconButton icon={Redo2} label="Redo" disabled={!redo} onClick={redo || undefined} />
          <Button small variant="ghost" icon={Network} onClick={onArrange}>
            Arrange
          </Button>
        </>
      )}
      <p role="status" className="grow px-2 text-xs text-muted">
        {isUnsaved ? 'Unsaved changes' : saved}
        {!editable && ' · Your role cannot change it'}
      </p>
      <div className="ml-auto flex items-center gap-1.5">
        {problems.length > 0 && (
          <Menu
            trigger={
              <Button small variant="ghost" icon={CircleAlert} className="text-bad!">
                {plural(problems.length, 'problem')}
              </Button>
            }
            items={problems.map((problem) => ({
              label: `${problem.nodeId ? `${nameIn(flow, problem.nodeId)}: ` : ''}${inFull(flow, problem)}`,
              run: () => onSelect(problem.nodeId),
            }))}
          />
        )}
        {isUnsaved && (
          <Button variant="ghost" onClick={draft.discard}>
            Discard
          </Button>
        )}
        {onTest && (
          <Button icon={FlaskConical} disabled={flow.nodes.length === 0} onClick={onTest}>
            Test
          </Button>
        )}
        {editable && (
          <Button variant="primary" busy={isSaving} disabled={!isUnsaved || draft.isOutdated} onClick={onSave}>
            Save
          </Button>
        )}
      </div>
    </div>
  );
}

export const TestBar = ({ run, onClose }: { run: Run; onClose: () => void }) => (
  <div role="status" aria-label="Test run" className="flex items-center gap-2 border-b py-1 pr-1.5 pl-3">
    <span className="shrink-0 font-medium">Test run</span>
    <RunBadge status={run.status} />
    <span title={run.reason ?? undefined} className="min-w-0 flex-1 truncate text-muted">
      {run.reason ?? plural(run.stepCount, 'step')}
    </span>
    <Link to={`/runs/${run.id}`} className="link shrink-0">
      Open the run
    </Link>
    <IconButton icon={X} label="Hide the test run" onClick={onClose} />
  </div>
);
