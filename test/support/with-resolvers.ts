// workerd has this, and Node 20 does not.
Promise.withResolvers ??= () => {
  let resolve, reject;
  const promise = new Promise((...settlers) => ([resolve, reject] = settlers));
  return { promise, resolve, reject };
};
