import { Monitor, Moon, Sun } from 'lucide-react';
import { createPreference } from '~/lib/store.ts';

export const theme = createPreference('theme');

export function applyTheme() {
  document.documentElement.dataset['theme'] = theme.get();
}

export const themeChoices = [
  { name: '', label: 'System theme', icon: Monitor },
  { name: 'light', label: 'Light theme', icon: Sun },
  { name: 'dark', label: 'Dark theme', icon: Moon },
].map((choice) => ({
  ...choice,
  run() {
    theme.set(choice.name);
    applyTheme();
  },
}));
