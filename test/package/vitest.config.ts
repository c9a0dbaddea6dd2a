import { slowChecks } from './slow-checks.ts';

export default slowChecks('test/package/*.check.ts');
