// The fields of a webhook's `verification` that every provider has.
export const secretSlots = [
  ['secret', 'secretId'],
  ['secondSecret', 'secondSecretId'],
] as const;

const sharedFields: string[] = ['provider', ...secretSlots.flat()];

/** The provider's own options, which sit beside the shared fields. */
export const optionsOf = (verification: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(verification).filter(([key]) => !sharedFields.includes(key)));
