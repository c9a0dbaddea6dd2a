/** All that is ever said on the socket. */
export const socketWords = { ping: 'ping', pong: 'pong', news: 'news' } as const;
