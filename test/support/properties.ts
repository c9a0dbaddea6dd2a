// Loaded before every test file, so that a property test draws the same cases on every run.
import fc from 'fast-check';

const { PROPERTY_SEED = '1', PROPERTY_SCALE = '1' } = process.env;

/** The settings of a property that usually runs this many cases. */
export const cases = (usual: number) => ({ numRuns: Math.ceil(usual * Number(PROPERTY_SCALE)) });

fc.configureGlobal({ seed: Number(PROPERTY_SEED), ...cases(100) });
