import { fileURLToPath } from 'node:url';

/** A file that ships with Postern. This module and its bundle in dist/ both lie one folder below the package. */
export const packagePath = (name: string) => fileURLToPath(new URL(`../${name}`, import.meta.url));
