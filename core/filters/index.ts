export { evaluateFilter, type Verdict } from './evaluate.ts';
export { type Condition, type Filter, filterSchema } from './schema.ts';
