import { SwitchField } from '~/forms/choice-fields.tsx';

export const LatestFlowField = () => (
  <SwitchField
    name="latestFlow"
    label="Use the latest flow"
    hint="For when you have mended it. Otherwise a run keeps the version that it started with."
  />
);
