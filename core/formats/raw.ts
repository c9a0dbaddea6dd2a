import type { Format } from './format.ts';

export const raw: Format = { title: 'Raw', chat: false, permanentStatuses: [] };
