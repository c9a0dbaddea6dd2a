import type { Operation } from '../operation.ts';

export const planOperations: Operation[] = [];
