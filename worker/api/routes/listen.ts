import type { Operation } from '../operation.ts';

export const listenOperations: Operation[] = [];
