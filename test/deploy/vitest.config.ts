import { slowChecks } from '../package/slow-checks.ts';

export default slowChecks('test/{deploy,rotation}/*.check.ts', 'test/support/global-setup.ts');
