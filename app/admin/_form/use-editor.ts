import { useRouter, useSearchParams } from "next/navigation";
import { useCallback, useLayoutEffect, useRef, useState, useTransition } from "react";
import { useHydrated } from "@/app/_hooks/use-browser";

const PARAMETER = "edit";

/**
 * Which of a list's items has its form open. That is part of the address, so Back and the list's
 * own tab both close the form. `find` is asked once as a form opens.
 */
export function useEditor<Item>(find: (key: string) => Item | undefined) {
  const isHydrated = useHydrated();
  const requested = useSearchParams().get(PARAMETER);
  // A form shows times in the browser's zone, which the server does not know.
  const key = isHydrated ? requested : null;
  const [view, setView] = useState<{ key: string | null; item?: Item }>({ key: null });
  const [isSaved, setIsSaved] = useState(false);
  if (view.key !== key) {
    setView({ key, item: key === null ? undefined : find(key) });
    if (key !== null) setIsSaved(false);
  }
  const { item } = view;

  const [isRefreshing, refresh] = useRefresh();
  const shown = useRef(item);
  const wasOpen = useRef(false);
  useLayoutEffect(() => {
    shown.current = item;
    if (item) wasOpen.current = true;
    // However the form closed, since Cancel and Back can follow a lost reply.
    else if (wasOpen.current) refresh();
    return () => {
      shown.current = undefined;
    };
  }, [item, refresh]);

  function close(hasSaved: boolean) {
    if (hasSaved) setIsSaved(true);
    // A save can end after its form was left, and a second step back would leave the list too.
    if (shown.current !== item) return refresh();
    shown.current = undefined;
    if (history.state?.isOverList) history.back();
    else history.replaceState(null, "", location.pathname);
  }

  return {
    item,
    isSaved: isSaved && !item,
    // Until the list is fresh, its versions would be refused.
    isBusy: !isHydrated || isRefreshing,
    open(key: string) {
      const address = `?${new URLSearchParams({ [PARAMETER]: key })}`;
      // The second click of a double click would add a second step to go back.
      if (location.search !== address) history.pushState({ isOverList: true }, "", address);
    },
    close,
    forgetSave: () => setIsSaved(false),
  };
}

function useRefresh() {
  const router = useRouter();
  const [isRefreshing, startRefresh] = useTransition();
  const refresh = useCallback(() => {
    // Offline, Next would leave for an error page.
    if (navigator.onLine) startRefresh(router.refresh);
  }, [router]);
  return [isRefreshing, refresh] as const;
}
