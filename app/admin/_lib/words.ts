export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

/** A code such as `needs_response`, for people. */
export const inWords = (code: string) => code.replaceAll("_", " ");
