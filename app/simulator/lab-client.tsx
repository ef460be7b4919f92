import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Notice } from "@/app/_components/notice";
import type { Command } from "@/app/api/simulator/lab/route.dev";
import { LAB_PATH, type LabState } from "@/lib/lab";

const queryKey = ["lab"];
const POLL_MS = 1_000;

const NO_ANSWER = "The dev server is not answering.";

/** With no command, reads the state. */
export async function callLab<Answer = LabState>(command?: Command): Promise<Answer> {
  const post = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(command),
  };
  const reply = await fetch(LAB_PATH, command && post).catch(() => undefined);
  const body = await reply?.json().catch(() => undefined);
  if (!reply?.ok || !body) throw new Error(body?.message ?? NO_ANSWER);
  return body;
}

/** Always read again when the tab comes back into view. `isLive` follows another window as well. */
export function useLabState(initialData: LabState, { isLive }: { isLive: boolean }) {
  return useQuery({
    queryKey,
    queryFn: () => callLab(),
    initialData,
    staleTime: POLL_MS,
    refetchInterval: isLive && POLL_MS,
    retry: false,
    // The simulator needs no network.
    networkMode: "always",
  });
}

export function useLabCommand() {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: (command: Exclude<Command, { do: "burst" }>) => callLab(command),
    networkMode: "always",
    scope: { id: "lab" },
    async onSuccess(state) {
      // A read that is under way may have begun before the command.
      await queryClient.cancelQueries({ queryKey });
      queryClient.setQueryData(queryKey, state);
    },
  });
}

export function Problem({ title, error }: { title: string; error: Error | null }) {
  return (
    <div role="alert" className="not-empty:my-4">
      {error && (
        <Notice tone="problem" title={title}>
          {error.message}
        </Notice>
      )}
    </div>
  );
}
