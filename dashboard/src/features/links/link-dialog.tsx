import type { LinkEnd, LinkView } from '~core/api/link.ts';
import { api } from '~/api/client.ts';
import { useResource } from '~/api/queries.ts';
import { SelectField, SwitchField } from '~/forms/choice-fields.tsx';
import { useField } from '~/forms/form.ts';
import { Row } from '~/forms/labelled.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { NumberField } from '~/forms/text-fields.tsx';
import { Dialog } from '~/ui/dialog.tsx';
import { Notice } from '~/ui/notice.tsx';
import { Loaded } from '~/ui/states.tsx';
import { endName } from './ends.tsx';

export interface Place {
  webhookId: string;
  direction: 'outgoing' | 'incoming';
  /** An AI node, whose answers fire the link. */
  sourceNodeId?: string;
}

const MODES = { sync: "Sync: wait for the target's flow", async: 'Async: go on at once' };

function LinkFields() {
  return (
    <>
      <Row>
        <SelectField name="mode" label="Mode" choices={MODES} />
        {useField('mode').value === 'sync' && (
          <NumberField
            name="timeoutSeconds"
            label="Timeout"
            unit="seconds"
            hint="The organization's preset may shorten it."
          />
        )}
      </Row>
      <SwitchField name="enabled" label="Enabled" />
    </>
  );
}

export function NewLinkDialog({ webhookId, direction, sourceNodeId, onClose }: Place & { onClose: () => void }) {
  const candidates = useResource<{ data: LinkEnd[] }>(`/webhooks/${webhookId}/link-candidates`, {
    direction,
    sourceNodeId,
  });
  const [own, other] = direction === 'outgoing' ? ['sourceId', 'targetId'] : ['targetId', 'sourceId'];
  const initial: Record<string, unknown> = {
    [own]: webhookId,
    sourceNodeId,
    mode: 'sync',
    timeoutSeconds: 30,
    enabled: true,
  };
  const form = useSubmission(initial, (body) => api.post('/links', body).then(onClose));
  const about = sourceNodeId
    ? "Each of the node's answers becomes an event of the target."
    : 'Every event of the source, after its own flow, also fires the target.';
  return (
    <Dialog title={`New ${direction} link`} about={about} shape="medium" onClose={onClose}>
      <Loaded query={candidates}>
        {({ data }) =>
          data.length === 0 ? (
            <Notice title="There is no webhook to link with">
              It must allow internal calls, and not be linked this way yet.
            </Notice>
          ) : (
            <SubmitForm form={form} action="Link" disabled={!form.values[other]} onCancel={onClose}>
              <SelectField
                name={other}
                label={direction === 'outgoing' ? 'Target' : 'Source'}
                hint="Webhooks that allow internal calls."
                choices={[['', 'Choose one'], ...data.map((end) => [end.webhookId, endName(end)] as const)]}
              />
              <LinkFields />
            </SubmitForm>
          )
        }
      </Loaded>
    </Dialog>
  );
}

export function EditLinkDialog({
  link: { id, mode, timeoutSeconds, enabled },
  onClose,
}: {
  link: LinkView;
  onClose: () => void;
}) {
  const form = useSubmission({ mode, timeoutSeconds, enabled }, (body) =>
    api.patch(`/links/${id}`, body).then(onClose),
  );
  return (
    <Dialog title="Edit link" shape="medium" onClose={onClose}>
      <SubmitForm form={form} action="Save" onCancel={onClose}>
        <LinkFields />
      </SubmitForm>
    </Dialog>
  );
}
