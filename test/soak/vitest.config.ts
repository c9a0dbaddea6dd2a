import { slowChecks } from '../package/slow-checks.ts';

export default slowChecks('test/soak/*.check.ts', 'test/support/global-setup.ts');
