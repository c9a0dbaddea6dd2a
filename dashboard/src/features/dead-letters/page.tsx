import { Page } from '~/ui/page.tsx';
import DeadLetters from './groups.tsx';

export default function DeadLettersPage() {
  return (
    <Page title="Dead letters" about="Deliveries that failed for good. Mend the cause, then redeliver them.">
      <DeadLetters />
    </Page>
  );
}
