import type { Operation } from '../operation.ts';

export const accountOperationsByTag: Record<string, Operation[]> = {};
