import { z } from "zod";
import { type Lab, SWITCH_NAMES } from "@/lib/lab";
import { isFromOwnMachine } from "@/server/auth/own-machine";
import { Refusal } from "@/server/refusal";
import { admit, plainError } from "@/server/runtime/http";
import { getServices } from "@/server/services";
import { sendBurst } from "./burst";

const commandSchema = z.discriminatedUnion("do", [
  z.object({ do: z.literal("switch"), name: z.enum(SWITCH_NAMES), isOn: z.boolean() }),
  z.object({ do: z.literal("clear") }),
  z.object({ do: z.literal("burst"), card: z.string() }),
]);

export type Command = z.infer<typeof commandSchema>;

export const GET = serve(async (lab) => lab.state());

export const POST = serve(async (lab, request) => {
  const { data: command, error } = commandSchema.safeParse(await request.json().catch(() => null));
  if (error) throw new Refusal("BAD_REQUEST", z.prettifyError(error), { reason: "invalid_input" });
  if (command.do === "burst") return sendBurst(lab, command.card);
  if (command.do === "switch") lab.setSwitch(command.name, command.isOn);
  else lab.clearActivity();
  return lab.state();
});

function serve(answer: (lab: Lab, request: Request) => Promise<object>) {
  return async (request: Request): Promise<Response> => {
    const { lab, config, log } = await getServices();
    if (!lab || !isFromOwnMachine(request.headers)) return new Response(null, { status: 404 });
    try {
      return Response.json(await answer(lab, await admit(config, request)));
    } catch (error) {
      return plainError(log, error);
    }
  };
}
