export { evaluateFilter, type Verdict } from './evaluate.ts';
export { type Condition, type Filter, filterSchema, flowFilterSchema } from './schema.ts';
