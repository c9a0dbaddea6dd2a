/** `postern serve` sends this cron event as it starts. Its time is when the last process had stopped for certain. */
export const RESTART_CRON = '@reboot';
