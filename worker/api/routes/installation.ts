import type { Operation } from '../operation.ts';

export const installationOperations: Operation[] = [];
