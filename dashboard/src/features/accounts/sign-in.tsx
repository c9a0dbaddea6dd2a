import { useResource } from '~/api/queries.ts';
import { SubmitForm, useSubmission } from '~/forms/submit.tsx';
import { TextField } from '~/forms/text-fields.tsx';
import { Code } from '~/ui/code.tsx';
import { Gate, useEntering } from './gate.tsx';

export default function SignIn() {
  const setup = useResource<{ hasOwner: boolean }>('/setup');
  const form = useSubmission({ email: '', password: '' }, useEntering('/sign-in'));

  if (setup.data?.hasOwner === false) {
    return (
      <Gate
        title="Postern has no owner yet"
        about="Open the link that was printed when it started, and create the first account."
      >
        <p className="text-muted">The admin key can ask for a new link:</p>
        <Code>{`curl -X POST ${location.origin}/api/v1/owner-links \\\n  -H "Authorization: Bearer $POSTERN_ADMIN_KEY"`}</Code>
      </Gate>
    );
  }
  return (
    <Gate title="Sign in to Postern">
      <SubmitForm form={form} action="Sign in">
        <TextField name="email" label="Email" inputMode="email" autoComplete="username" required />
        <TextField name="password" label="Password" type="password" autoComplete="current-password" required />
      </SubmitForm>
      <p className="text-center text-xs text-balance text-muted">
        Lost your password? An admin can give you a reset link.
      </p>
    </Gate>
  );
}
