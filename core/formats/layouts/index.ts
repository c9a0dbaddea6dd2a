import { developmentLayouts } from './development.ts';
import { messageLayouts } from './messages.ts';
import { paymentLayouts } from './payments.ts';

/** The first that matches a payload is used. */
export const layouts = [...paymentLayouts, ...developmentLayouts, ...messageLayouts];
