/** Stands in for a secret wherever one would be shown. Sent back in a PATCH, it leaves the secret as it is. */
export const MASK = '********';
