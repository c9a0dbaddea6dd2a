import { Link, useNavigate } from '@tanstack/react-router';
import { Check, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { DestinationView } from '~core/api/destination.ts';
import type { WebhookView } from '~core/api/webhook.ts';
import { useSession } from '~/app/session.ts';
import { SignatureFields } from '~/features/configuration/signature.tsx';
import { Cards } from '~/features/configuration/webhook.tsx';
import { FirstTarget, secretOf, SigningSecret } from '~/features/destinations/add.tsx';
import { Address } from '~/features/webhooks/address.tsx';
import Webhooks from '~/features/webhooks/list.tsx';
import { useWebhook } from '~/features/webhooks/queries.ts';
import { useAutosave } from '~/forms/autosave.ts';
import { Autosaved, SaveStatus } from '~/forms/section.tsx';
import { UrlField } from '~/forms/text-fields.tsx';
import { usePathParameter } from '~/lib/hooks.ts';
import { buttonClass } from '~/ui/button.tsx';
import { Dialog, DialogButtons } from '~/ui/dialog.tsx';
import { Loaded, NoSuchPage } from '~/ui/states.tsx';
import { Arrivals } from './arrivals.tsx';

interface StepProps {
  number: number;
  title: string;
  done?: boolean;
  status?: ReactNode;
  children: ReactNode;
}

const Step = ({ number, title, done, status, children }: StepProps) => (
  <section aria-label={title} className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-3 gap-y-2">
    <span
      className={`grid size-6 place-items-center rounded-full text-xs font-semibold ${done ? 'bg-good-soft text-good' : 'bg-hover text-muted'}`}
    >
      {done ? <Check role="img" aria-label="Done" className="size-3.5" /> : number}
    </span>
    <div className="flex items-center justify-between">
      <h3 className="font-semibold">{title}</h3>
      {status}
    </div>
    <div className="stack col-span-full gap-3 sm:col-start-2">{children}</div>
  </section>
);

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
  const [secret, setSecret] = useState<string>();
  const [hasOpened, setHasOpened] = useState(false);
  const [destination] = webhook.destinations;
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
        <Target key={destination.id} destination={destination} secret={secret} />
      ) : (
        <Step {...TARGET_STEP}>
          <FirstTarget webhookId={webhook.id} onMade={(made) => setSecret(secretOf(made))} />
        </Step>
      )}
      <Step number={3} title="Watch one arrive">
        <Arrivals webhook={webhook} beforeTest={form.settle} />
      </Step>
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
