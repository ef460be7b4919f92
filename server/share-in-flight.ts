/** Callers who ask under one name while its work is still running all get that one result. */
export function createSharing<Result>() {
  const running = new Map<string, Promise<Result>>();
  return function share(name: string, work: () => Promise<Result>) {
    const earlier = running.get(name);
    const result = earlier ?? work().finally(() => running.delete(name));
    running.set(name, result);
    return { result, isShared: earlier !== undefined };
  };
}
