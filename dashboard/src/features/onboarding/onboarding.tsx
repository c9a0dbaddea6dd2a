import { Link, useNavigate } from '@tanstack/react-router';
import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { DestinationView } from '~core/api/destination.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { useSession } from '~/app/session.ts';
import { SignatureFields } from '~/features/configuration/signature.tsx';
import { Cards } from '~/features/configuration/webhook.tsx';
import { FirstTarget, SigningSecret, useNewDestination } from '~/features/destinations/add.tsx';
import { Address } from '~/features/webhooks/address.tsx';
import Webhooks from '~/features/webhooks/list.tsx';
import { useWebhook } from '~/features/webhooks/queries.ts';
import { savesEnded, useAutosave } from '~/forms/autosave.ts';
import { Autosaved, SaveStatus } from '~/forms/section.tsx';
import { UrlField } from '~/forms/text-fields.tsx';
import { usePathParameter } from '~/lib/hooks.ts';
import { buttonClass } from '~/ui/button.tsx';
import { Dialog, DialogButtons } from '~/ui/dialog.tsx';
import { Loaded, NoSuchPage } from '~/ui/states.tsx';
import { Arrivals } from './arrivals.tsx';
import { Step } from './step.tsx';

const TARGET_STEP = { number: 2, title: 'Where should events go?' };

function Target({ destination, secret }: { destination: DestinationView; secret: string | undefined }) {
  const form = useAutosave(`/destinations/${destination.id}`, destination);
  return (
    <Step {...TARGET_STEP} done status={<SaveStatus form={form} />}>
      <Autosaved form={form}>
        <UrlField name="url" label="Target URL" labelHidden />
      </Autosaved>
      {secret && <SigningSecret secret={secret} />}
    </Step>
  );
}

function Steps({ webhook }: { webhook: WebhookView }) {
  const form = useAutosave(`/webhooks/${webhook.id}`, webhook);
  const first = useNewDestination(`/webhooks/${webhook.id}`);
  const [hasOpened, setHasOpened] = useState(false);
  const [destination] = webhook.destinations;
  async function finishTyping() {
    await savesEnded();
    return destination || !first.values.url ? true : first.attempt();
  }
  return (
    <div className="stack gap-5">
      <Address webhook={webhook} compact />
      <Step
        number={1}
        title="Who sends to it?"
        done={webhook.verification?.hasSecret}
        status={<SaveStatus form={form} />}
      >
        <Autosaved form={form}>
          <SignatureFields webhook={webhook} compact />
        </Autosaved>
      </Step>
      {destination ? (
        <Target key={destination.id} destination={destination} secret={first.secret} />
      ) : (
        <Step {...TARGET_STEP}>
          <FirstTarget form={first} />
        </Step>
      )}
      <Arrivals webhook={webhook} finishTyping={finishTyping} />
      <details className="group/all border-t pt-3" onToggle={() => setHasOpened(true)}>
        <summary className="flex w-fit items-center gap-1.5 font-medium">
          <ChevronRight className="text-muted group-open/all:rotate-90" /> Configuration
        </summary>
        <div className="stack mt-2">{hasOpened && <Cards webhook={webhook} />}</div>
      </details>
    </div>
  );
}

export default function Onboarding() {
  const id = usePathParameter('id');
  const webhook = useWebhook(id);
  const navigate = useNavigate();
  if (!useSession().can('webhooks:write')) return <NoSuchPage />;
  return (
    <>
      <Webhooks />
      <Dialog
        title={webhook.data?.name ?? 'New webhook'}
        about="Give this URL to your sender. Every step can wait until later."
        shape="roomy"
        onClose={() => void navigate({ to: '/webhooks' })}
      >
        <Loaded query={webhook}>{(found) => <Steps webhook={found} />}</Loaded>
        <DialogButtons>
          <Link to={`/webhooks/${id}`} className={buttonClass({ variant: 'primary' })}>
            Go to the webhook
          </Link>
        </DialogButtons>
      </Dialog>
    </>
  );
}
