const PARENT_CHECK_MS = 200;
const firstParent = process.ppid;

/** Resolves when the user asks the server to stop. */
export function stopRequest() {
  return new Promise<void>((stop) => {
    // Taken over from Miniflare, which would exit before workerd has let go of the port.
    for (const signal of ['SIGINT', 'SIGTERM']) process.removeAllListeners(signal).on(signal, () => stop());

    // npm passes a signal on to the shell between us, and some shells die of it without passing it further.
    if (['start', 'npx'].includes(process.env.npm_lifecycle_event ?? '')) {
      setInterval(() => process.ppid !== firstParent && stop(), PARENT_CHECK_MS).unref();
    }
  });
}
