import { useServerInsertedHTML } from "next/navigation";
import { createContext, type ReactNode, use, useState } from "react";
import { useHydrated } from "@/app/_hooks/use-browser";

// Node and a browser carry different versions of ICU, which disagree about symbols and spaces, and
// React discards HTML whose text it cannot reproduce. So the page lists what the server wrote.

const META_NAME = "server-wording";
const Wording = createContext(new Map<string, string>());

export function ServerWording({ children }: { children: ReactNode }) {
  const [wording] = useState(() => new Map<string, string>());
  useServerInsertedHTML(() => {
    const entries = [...wording];
    // This runs for each streamed part of the page.
    wording.clear();
    return entries.length > 0 && <meta name={META_NAME} content={JSON.stringify(entries)} />;
  });
  return <Wording value={wording}>{children}</Wording>;
}

/** Returns a function that passes on text made by `Intl`, or the server's version while hydrating. */
export function useServerWording(): (key: string, text: string) => string {
  const wording = use(Wording);
  const isHydrated = useHydrated();
  return (key, text) => {
    if (isHydrated) return text;
    if (typeof document === "undefined") wording.set(key, text);
    else if (!wording.has(key)) readFromPage(wording);
    return wording.get(key) ?? text;
  };
}

function readFromPage(wording: Map<string, string>): void {
  for (const meta of document.querySelectorAll<HTMLMetaElement>(`meta[name=${META_NAME}]`)) {
    for (const [key, text] of JSON.parse(meta.content)) wording.set(key, text);
  }
}
