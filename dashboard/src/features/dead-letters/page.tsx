import { Page } from '~/ui/page.tsx';
import DeadLetters from './groups.tsx';

export default function DeadLettersPage() {
  return (
    <Page title="Dead letters" about="Failed deliveries with no retry left. Fix the cause, then redeliver them.">
      <DeadLetters />
    </Page>
  );
}
