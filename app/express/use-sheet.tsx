import { useEffect, useRef, useState } from "react";
import { Notice } from "@/app/_components/notice";
import { useMoney } from "@/app/_hooks/use-shop";
import { UNREACHABLE } from "@/app/_lib/client";
import type { Sheet } from "./sheet";
import type { DigitalWallet, SheetProps } from "./types";

/** A sheet's handlers, which are downloaded only by `load`, and what the page says for it. */
export function useSheet(props: SheetProps, wallet: DigitalWallet) {
  const [sheet, setSheet] = useState<Sheet>();
  const [problem, showProblem] = useState<string>();
  const page = { ...props, wallet, showProblem, money: useMoney() };
  const latest = useRef(page);
  useEffect(() => {
    latest.current = page;
    sheet?.followPage();
  });

  // A payment's own status replaces it, and an obstacle's words go with the obstacle.
  const cause = `${props.attempt.isBusy} ${props.offer.obstacle}`;
  const [seenCause, setSeenCause] = useState(cause);
  if (cause !== seenCause) {
    setSeenCause(cause);
    showProblem(undefined);
  }

  async function load(): Promise<Sheet | undefined> {
    const module = await import("./sheet").catch(() => showProblem(UNREACHABLE));
    const loaded = module ? new module.Sheet(() => latest.current) : undefined;
    setSheet(loaded);
    return loaded;
  }

  const notice = problem && (
    <div role="alert" className="mt-3">
      <Notice tone="problem" title="Express checkout can't continue">
        {problem}
      </Notice>
    </div>
  );
  return { sheet, load, notice };
}
