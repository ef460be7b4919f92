import type { Choice } from "./types";

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;

/** A code such as `needs_response`, for people. */
export const inWords = (code: string) => code.replaceAll("_", " ");

export const nameIn = (choices: Choice[], code: string) =>
  choices.find((it) => it.code === code)?.name ?? code;
