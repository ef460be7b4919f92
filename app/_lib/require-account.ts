import { redirect } from "next/navigation";
import { createPageCaller } from "@/server/trpc/page-caller";
import { accountPath } from "./next-path";

/** For pages: sends a guest to sign in, and from there back to `path`. */
export async function requireAccount(path: string) {
  const account = await (await createPageCaller()).account.get();
  return account ?? redirect(accountPath("sign-in", path));
}
