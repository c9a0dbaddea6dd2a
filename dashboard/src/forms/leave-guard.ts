import { useBlocker } from '@tanstack/react-router';
import { confirm } from '~/ui/confirm.tsx';

/** Asks before the page is left with something unsaved. `save` gets a chance first. */
export function useLeaveGuard(isUnsaved: () => boolean, save?: () => Promise<unknown>) {
  useBlocker({
    enableBeforeUnload: isUnsaved,
    async shouldBlockFn() {
      if (isUnsaved()) await save?.();
      if (!isUnsaved()) return false;
      const about = 'Some of what you typed is not saved, and will be lost.';
      return !(await confirm({ title: 'Leave without saving?', about, action: 'Leave', danger: true }));
    },
  });
}
