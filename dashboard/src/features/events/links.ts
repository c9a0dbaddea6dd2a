import type { Search } from '~/lib/hooks.ts';

/** Props for a link to a destination's delivery log. */
export const deliveryLogLink = (destinationId: string, search: Search = {}) => ({
  to: `/destinations/${destinationId}/deliveries`,
  search,
});
