import { slowChecks } from '../package/slow-checks.ts';

export default slowChecks('test/upgrade/*.check.ts', 'test/support/global-setup.ts');
