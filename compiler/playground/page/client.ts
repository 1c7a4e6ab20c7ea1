// Asks a worker. Stopping ends the worker, which works whatever it is doing.

import type { Reply, Requests } from "./protocol";

const compiled = WebAssembly.compileStreaming(fetch("svc_bg.wasm"));

export class Stopped extends Error {
  constructor() {
    super("stopped");
  }
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export class Client {
  private worker: Worker | null = null;
  private ready: Promise<void> = Promise.resolve();
  private waiting: { resolve: (value: unknown) => void; reject: (error: Error) => void }[] = [];

  get isBusy(): boolean {
    return this.waiting.length > 0;
  }

  ask<Name extends keyof Requests>(name: Name, parameters: Requests[Name][0]): Promise<Requests[Name][1]> {
    const worker = (this.worker ??= this.start());
    const request = JSON.stringify({ ask: name, ...parameters }, (_, value: unknown) =>
      typeof value === "string" ? value.toWellFormed() : value,
    );
    return new Promise((resolve, reject) => {
      this.waiting.push({ resolve: resolve as (value: unknown) => void, reject });
      this.ready.then(() => worker.postMessage(request), (error: Error) => this.stop(error));
    });
  }

  /** Every request that has no answer yet fails with `cause`. The next one starts a new worker. */
  stop(cause: Error = new Stopped()): void {
    this.worker?.terminate();
    this.worker = null;
    for (const { reject } of this.waiting.splice(0)) reject(cause);
  }

  private start(): Worker {
    const worker = new Worker("worker.js", { type: "module" });
    this.ready = compiled.then((module) => worker.postMessage(module));
    worker.addEventListener("error", () => this.stop(new Error("The compiler could not be loaded.")));
    worker.addEventListener("message", ({ data }: MessageEvent<Reply>) => {
      if (worker !== this.worker) return;
      if ("value" in data) this.waiting.shift()?.resolve(data.value);
      else if (data.isCrash) this.stop(new Error(data.error));
      else this.waiting.shift()?.reject(new Error(data.error));
    });
    return worker;
  }
}
