import { Toast } from '@base-ui/react/toast';
import { CircleAlert, CircleCheck, X } from 'lucide-react';
import { IconButton } from './button.tsx';

const manager = Toast.createToastManager();

export const toast = (title: string, type: 'good' | 'bad' = 'good') =>
  void manager.add({ title, type, timeout: type === 'bad' ? 10_000 : 4000 });

function List() {
  return Toast.useToastManager().toasts.map((each) => (
    <Toast.Root
      key={each.id}
      toast={each}
      className="floating flex items-center gap-2.5 py-2 pr-2 pl-3 data-limited:hidden"
    >
      {each.type === 'bad' ? <CircleAlert className="text-bad" /> : <CircleCheck className="text-good" />}
      <Toast.Title render={<p />} className="flex-1 wrap-anywhere" />
      <IconButton icon={X} label="Dismiss" onClick={() => manager.close(each.id)} />
    </Toast.Root>
  ));
}

export function Toasts() {
  return (
    <Toast.Provider toastManager={manager}>
      <Toast.Portal>
        <Toast.Viewport className="fixed right-4 bottom-4 z-10 grid w-88 max-w-[calc(100%-2rem)] gap-2">
          <List />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}
