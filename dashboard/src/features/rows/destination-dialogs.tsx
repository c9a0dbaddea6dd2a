import type { DestinationView } from '~core/api/destination.ts';
import type { View } from '~core/api/view.ts';
import { api } from '~/api/client.ts';
import { useResource } from '~/api/queries.ts';
import { SampleProvider } from '~/editor/sample.tsx';
import { BodyCard } from '~/features/configuration/body.tsx';
import { PaceCard, RetryCard } from '~/features/configuration/resilience.tsx';
import { CredentialsCard, SigningCard, TargetCard } from '~/features/configuration/target.tsx';
import { SigningSecret } from '~/features/destinations/add.tsx';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { TextField, UrlField } from '~/forms/text-fields.tsx';
import { Button } from '~/ui/button.tsx';
import { Dialog, DialogButtons } from '~/ui/dialog.tsx';
import { Loaded } from '~/ui/states.tsx';

interface Props {
  view: View;
  onClose: () => void;
}

export function AddDestination({ view, onClose }: Props) {
  const form = useSubmission({ url: '', name: '' }, ({ url, name }) =>
    api.post<DestinationView>(`/views/${view.id}/destinations`, { url, name: name.trim() || undefined }),
  );
  const secret = form.result?.signingSecret;
  return (
    <Dialog
      title={secret ? 'Destination added' : 'Add destination'}
      about="It gets only what someone sends to it, signed, with up to three attempts."
      shape="medium"
      onClose={onClose}
    >
      {secret ? (
        <>
          <SigningSecret secret={secret} />
          <DialogButtons>
            <Button variant="primary" onClick={onClose}>
              Done
            </Button>
          </DialogButtons>
        </>
      ) : (
        <SubmitForm form={form} action="Add destination" onCancel={onClose}>
          <UrlField name="url" label="URL" required placeholder="https://example.com/import" />
          <TextField name="name" label="Name" placeholder="The URL's host" />
        </SubmitForm>
      )}
    </Dialog>
  );
}

/** The cards of any destination, without the filter, circuit and recovery that a view's does not have. */
export function DestinationSettings({ view, id, onClose }: Props & { id: string }) {
  const query = useResource<DestinationView>(`/destinations/${id}`);
  return (
    <Dialog
      title={query.data?.name ?? 'Destination'}
      about="Changes are saved as you make them."
      shape="side"
      onClose={onClose}
    >
      <Loaded query={query}>
        {(destination) => (
          <SampleProvider webhookId={view.webhookId}>
            <div className="stack gap-2">
              <TargetCard destination={destination} title="URL" />
              <CredentialsCard destination={destination} />
              <SigningCard destination={destination} />
              <BodyCard destination={destination} />
              <RetryCard destination={destination} />
              <PaceCard destination={destination} />
            </div>
          </SampleProvider>
        )}
      </Loaded>
    </Dialog>
  );
}
