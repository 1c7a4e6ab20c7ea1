// Runs the WebAssembly away from the page. Its first message is the compiled module.

import initialize, { Server } from "../generated/svc";
import type { Reply } from "./protocol";

let server: Promise<Server> | undefined;

async function answer(request: string): Promise<Reply> {
  try {
    return JSON.parse((await server!).answer(request)) as Reply;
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
