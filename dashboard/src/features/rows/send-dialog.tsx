import type { RowSend } from '~core/api/row-send.ts';
import type { View } from '~core/api/view.ts';
import { rowLimits } from '~core/limits.ts';
import { api } from '~/api/client.ts';
import { SelectField } from '~/forms/choice-fields.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { formatCount, plural } from '~/lib/format.ts';
import { Button } from '~/ui/button.tsx';
import { Dialog } from '~/ui/dialog.tsx';
import { Notice } from '~/ui/notice.tsx';
import { useSelectionCount } from './queries.ts';
import type { Selection } from './selection.ts';
import { missingRows } from './words.tsx';

interface Props {
  view: View;
  selection: Selection;
  onSent: (send: RowSend) => void;
  onManage: () => void;
  onClose: () => void;
}

export function SendDialog({ view, selection: { count: selected, all, request }, onSent, onManage, onClose }: Props) {
  const offered = view.destinations.filter(({ enabled, paused }) => enabled && !paused);
  // Among several, none is chosen beforehand: a send cannot be taken back.
  const form = useSubmission({ destinationId: offered.length === 1 ? offered[0]?.id : null }, async (values) =>
    onSent(await api.post<RowSend>(`/views/${view.id}/sends`, { ...values, ...request })),
  );
  const chosen = offered.find(({ id }) => id === form.values.destinationId);
  const choices = offered.map(({ id, name }) => [id, name] as const);
  const counting = useSelectionCount(view, request);
  const count = counting.isError ? undefined : counting.data;
  const isTooMany = (count ?? selected) > rowLimits.rowsPerSend;
  const which = all ? 'The rows that match at that moment' : 'The ticked rows';
  return (
    <Dialog
      title="Send to webhook"
      about={`${which} go out with their current values, as one JSON document.`}
      onClose={onClose}
    >
      <SubmitForm
        form={form}
        action={counting.isPending ? 'Counting rows…' : `Send ${count === undefined ? 'rows' : plural(count, 'row')}`}
        disabled={!chosen || counting.isPending || count === 0 || isTooMany}
        onCancel={onClose}
      >
        {offered.length > 0 ? (
          <SelectField
            name="destinationId"
            label="Destination"
            choices={offered.length > 1 ? [['', 'Choose a destination'], ...choices] : choices}
            hint={chosen && <code className="wrap-anywhere">{chosen.url}</code>}
          />
        ) : (
          <Notice
            tone="warn"
            actions={
              <Button small onClick={onManage}>
                Open destinations
              </Button>
            }
          >
            This view has no enabled destination.
          </Notice>
        )}
        {counting.error && (
          <Notice tone="warn" title="The rows could not be counted">
            {counting.error.message}
          </Notice>
        )}
        {count !== undefined && count !== selected && !isTooMany && (
          <Notice tone="warn">
            {all
              ? `The table has changed since it was read. The selection now has ${plural(count, 'row')}.`
              : missingRows(selected - count)}
          </Notice>
        )}
        {isTooMany && (
          <Notice tone="bad">A send takes at most {formatCount(rowLimits.rowsPerSend)} rows. Narrow the filter.</Notice>
        )}
      </SubmitForm>
    </Dialog>
  );
}
