// Runs the WebAssembly away from the page. Its first message is the compiled module.

import initialize, { Server } from "../generated/svc";
import type { Reply, Slice } from "./protocol";

let server: Promise<Server> | undefined;
/** A program that sleeps holds up the next request, so that Stop works then as at any other time. */
let sleep = Promise.resolve();

async function answer(request: string): Promise<Reply> {
  try {
    await sleep;
    const reply = JSON.parse((await server!).answer(request)) as Reply;
    const wait = "value" in reply ? (reply.value as Partial<Slice> | null)?.wait : 0;
    if (wait) sleep = new Promise((wake) => setTimeout(wake, wait));
    return reply;
  } catch (error) {
    const isDeep = error instanceof RangeError;
    const cause = isDeep ? "The program is nested too deeply for a browser's stack." : `svc has crashed: ${String(error)}`;
    return { error: cause, isCrash: true };
  }
}

addEventListener("message", ({ data }: MessageEvent<WebAssembly.Module | string>) => {
  if (typeof data === "string") void answer(data).then((reply) => postMessage(reply));
  else server = initialize({ module_or_path: data }).then(() => new Server());
});
