import { Link } from '@tanstack/react-router';
import { ListChecks } from 'lucide-react';
import { buttonClass } from '~/ui/button.tsx';
import { Page } from '~/ui/page.tsx';
import EventList from './event-list.tsx';

export default function EventsPage() {
  const jobs = (
    <Link to="/bulk-jobs" className={buttonClass({ variant: 'ghost' })}>
      <ListChecks /> Bulk jobs
    </Link>
  );
  return (
    <Page title="Events" actions={jobs}>
      <EventList />
    </Page>
  );
}
