import { ListFilter, Lock, X } from 'lucide-react';
import { useState } from 'react';
import type { ColumnView } from '~core/api/data-source.ts';
import type { RowCondition } from '~core/api/view.ts';
import { describeCondition } from '~core/rows/operators.ts';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { Button } from '~/ui/button.tsx';
import { Dialog } from '~/ui/dialog.tsx';
import { blankCondition, Conditions } from './conditions.tsx';

interface Props {
  columns: ColumnView[];
  filter: RowCondition[];
  /** Fails if the database refuses the filter. */
  check: (filter: RowCondition[]) => Promise<unknown>;
  onChange: (filter: RowCondition[]) => void;
}

function FilterDialog({ columns, filter, check, onChange, onClose }: Props & { onClose: () => void }) {
  const form = useSubmission({ filter: filter.length > 0 ? filter : blankCondition(columns) }, async (values) => {
    await check(values.filter);
    onChange(values.filter);
    onClose();
  });
  return (
    <Dialog
      title="Filter"
      about="Rows must meet every condition. Upper and lower case differ."
      shape="roomy"
      onClose={onClose}
    >
      <SubmitForm form={form} action="Apply" onCancel={onClose}>
        <div className="stack gap-2">
          <Conditions columns={columns} />
        </div>
      </SubmitForm>
    </Dialog>
  );
}

const CHIP = 'flex h-7 max-w-[min(20rem,100%)] items-center gap-1.5 rounded-md px-2 text-xs font-medium';

export function Filter({ saved, ...props }: Props & { saved: RowCondition[] }) {
  const { columns, filter, onChange } = props;
  const [editing, setEditing] = useState(false);
  return (
    <div className="flex min-w-0 flex-1 flex-wrap items-center gap-2">
      <Button icon={ListFilter} disabled={columns.length === 0} onClick={() => setEditing(true)}>
        Filter
      </Button>
      {saved.map(describeCondition).map((words, index) => (
        <span key={index} title={`Saved in the view: ${words}`} className={`${CHIP} bg-hover text-muted`}>
          <Lock className="size-3!" />
          <span className="truncate">{words}</span>
        </span>
      ))}
      {filter.map(describeCondition).map((words, index) => (
        <span key={index} title={words} className={`${CHIP} bg-accent-soft pr-0.5 text-accent`}>
          <span className="truncate">{words}</span>
          <button
            type="button"
            aria-label={`Remove ${words}`}
            className="rounded p-1.5 hover:bg-accent/15"
            onClick={() => onChange(filter.toSpliced(index, 1))}
          >
            <X className="size-3!" />
          </button>
        </span>
      ))}
      {editing && <FilterDialog {...props} onClose={() => setEditing(false)} />}
    </div>
  );
}
