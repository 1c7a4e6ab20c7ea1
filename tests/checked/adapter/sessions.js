// What a person does in an editor, as the requests that the editor then sends.
const assert = require("node:assert/strict");
const path = require("node:path");
const { test } = require("node:test");
const { spawn } = require("node:child_process");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const program = path.resolve("list.c");
const thread = { threadId: 1 };

function session(name, body) {
  test(name, async () => {
    const adapter = spawn(process.env.SVC, ["debug", "--dap"], { stdio: ["pipe", "pipe", "inherit"] });
    const client = new DebugClient("", "", "svc");
    client.defaultTimeout = 120000;
    client.connect(adapter.stdout, adapter.stdin);
    client.printed = "";
    client.on("output", ({ body }) => (client.printed += body.category === "stdout" ? body.output : ""));
    try {
      assert.ok((await client.initializeRequest()).body.supportsStepBack);
      await body(client);
      await client.disconnectRequest();
    } finally {
      adapter.kill();
    }
  });
}

async function launch(client, settings, breakpoints = []) {
  await Promise.all([client.waitForEvent("initialized"), client.launchRequest({ program, ...settings })]);
  const { body } = await client.setBreakpointsRequest({ source: { path: program }, breakpoints });
  assert.ok(body.breakpoints.every((point) => point.verified));
}

// Sends a request that moves the program, and requires that it stops on this line, for this reason.
async function move(client, request, reason, line) {
  await Promise.all([client.assertStoppedLocation(reason, { path: program, line }), client[request](thread)]);
}

async function evaluate(client, expression, frameId = 0) {
  return (await client.evaluateRequest({ expression, frameId })).body.result;
}

async function open(client, { variablesReference }) {
  return (await client.variablesRequest({ variablesReference })).body.variables;
}

session("breakpoints, variables, and steps both ways", async (client) => {
  await launch(client, {}, [{ line: 9, condition: "list->value > 1" }]);
  await move(client, "configurationDoneRequest", "breakpoint", 9);
  assert.equal(await evaluate(client, "sum * 100 + list->value"), "120");

  const { scopes } = (await client.scopesRequest({ frameId: 1 })).body;
  const first = (await open(client, scopes[1])).find(({ name }) => name === "first");
  const [value] = await open(client, first);
  assert.deepEqual([value.name, value.value, value.type], ["value", "1", "int"]);

  await move(client, "nextRequest", "step", 8);
  assert.equal(await evaluate(client, "sum"), "21");
  await move(client, "stepBackRequest", "breakpoint", 9);
  assert.equal(await evaluate(client, "sum"), "1");
  await move(client, "stepOutRequest", "step", 17);

  const [exit] = await Promise.all([client.waitForEvent("exited"), client.continueRequest(thread)]);
  assert.equal(exit.body.exitCode, 3);
  assert.equal(client.printed, "total 21\n");
});

session("from a fault back to its cause", async (client) => {
  await launch(client, { args: ["again"] });
  await move(client, "configurationDoneRequest", "exception", 9);
  assert.equal((await client.exceptionInfoRequest(thread)).body.exceptionId, "use-after-free");
  const { dataId } = (await client.dataBreakpointInfoRequest({ name: "*list", frameId: 0 })).body;
  await client.setDataBreakpointsRequest({ breakpoints: [{ dataId }] });
  await move(client, "reverseContinueRequest", "data breakpoint", 19);
  assert.equal(client.printed, "total 21\n");
});

session("a pause", async (client) => {
  await launch(client, { args: ["spin"], stopOnEntry: true }, [{ line: 18 }]);
  await move(client, "configurationDoneRequest", "entry", 14);
  await move(client, "continueRequest", "breakpoint", 18);
  await client.setBreakpointsRequest({ source: { path: program }, breakpoints: [] });
  await client.continueRequest(thread);
  await move(client, "pauseRequest", "pause", 18);

  // This pause is on its way before the program has begun to move.
  client.continueRequest(thread);
  await move(client, "pauseRequest", "pause", 18);
});

session("a program that does not build", async (client) => {
  await assert.rejects(client.launchRequest({ program: "absent.c" }), /absent\.c/);
  await assert.rejects(client.nextRequest(thread), /`launch` one first/);
});
