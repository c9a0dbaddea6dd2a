import { useQuery } from '@tanstack/react-query';
import { Link, useLocation } from '@tanstack/react-router';
import type { LinkDetails } from '~core/api/account.ts';
import { api, ApiError } from '~/api/client.ts';
import { useMe } from '~/app/session.ts';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { TextField } from '~/forms/text-fields.tsx';
import { buttonClass } from '~/ui/button.tsx';
import { Failure } from '~/ui/states.tsx';
import { Gate, NewPasswordField, useEntering } from './gate.tsx';

interface Props {
  token: string;
  link: LinkDetails;
}

function Setup({ token }: Props) {
  const enter = useEntering('/setup');
  const form = useSubmission({ token, name: '', email: '', password: '', organizationName: '' }, (values) =>
    enter({ ...values, organizationName: values.organizationName.trim() || undefined }),
  );
  return (
    <Gate title="Welcome to Postern" about="Create the owner's account.">
      <SubmitForm form={form} action="Create account">
        <TextField name="name" label="Your name" autoComplete="name" required />
        <TextField name="email" label="Email" inputMode="email" autoComplete="username" required />
        <NewPasswordField name="password" label="Password" />
        <TextField name="organizationName" label="Organization" placeholder="Optional" autoComplete="organization" />
      </SubmitForm>
    </Gate>
  );
}

function Invite({ token, link }: Props) {
  const form = useSubmission({ token }, useEntering('/invitations/accept'));
  const isSignedIn = useMe(link.hasAccount).data?.user?.email === link.email;
  return (
    <Gate title={`Join ${link.organizationName}`} about={`As ${link.role}, with ${link.email}.`}>
      <SubmitForm form={form} action="Accept invitation">
        {!link.hasAccount && <TextField name="name" label="Your name" autoComplete="name" required />}
        {!link.hasAccount && <NewPasswordField name="password" label="Password" />}
        {link.hasAccount && !isSignedIn && (
          <TextField name="password" label="Your password" type="password" autoComplete="current-password" required />
        )}
      </SubmitForm>
    </Gate>
  );
}

function Reset({ token, link }: Props) {
  const form = useSubmission({ token, password: '' }, useEntering('/reset-password'));
  return (
    <Gate title="Choose a new password" about={`For ${link.email}.`}>
      <SubmitForm form={form} action="Set password">
        <NewPasswordField name="password" label="New password" />
      </SubmitForm>
    </Gate>
  );
}

const FORMS = { setup: Setup, invite: Invite, reset: Reset };

export default function LinkPage() {
  const token = useLocation().hash;
  const {
    data: link,
    error,
    refetch,
  } = useQuery({
    queryKey: ['/links/inspect', token],
    queryFn: () => api.post<LinkDetails>('/links/inspect', { token }),
    // Using the link spends it, so it is read only once.
    staleTime: 'static',
    enabled: token !== '',
  });
  if (link) {
    const Form = FORMS[link.kind];
    return <Form token={token} link={link} />;
  }
  if (token && !(error instanceof ApiError && error.status === 404))
    return error && <Failure error={error} retry={refetch} />;
  return (
    <Gate
      title="This link no longer works"
      about="It was used, replaced or cut short, or it has expired. Ask for a new one."
    >
      <Link to="/" className={buttonClass()}>
        Go to the dashboard
      </Link>
    </Gate>
  );
}
