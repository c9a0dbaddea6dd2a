// Filled in by vite.config.ts.
declare const PIPES: { name: string; signature: string; about: string }[];
declare const META_FIELDS: Record<string, string>;
declare const FORMATS: Record<string, { title: string; chat: boolean }>;
