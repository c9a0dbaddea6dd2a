import { useLocation } from '@tanstack/react-router';
import { Page, TabLinks } from '~/ui/page.tsx';
import { Logs } from './logs.tsx';
import RunList from './run-list.tsx';

const TABS = [
  { label: 'History', to: '/runs' },
  { label: 'Logs', to: '/runs/logs' },
];

export default function RunsPage() {
  return (
    <Page title="Runs">
      <TabLinks label="Runs" tabs={TABS} />
      {useLocation().pathname.startsWith('/runs/logs') ? <Logs /> : <RunList />}
    </Page>
  );
}
