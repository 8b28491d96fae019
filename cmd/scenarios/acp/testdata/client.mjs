// An editor on the official SDK: it runs one prompt against the command in its
// arguments, allows what is asked once, loads the session again, and prints what it saw.
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import { PROTOCOL_VERSION, client, methods, ndJsonStream } from "@agentclientprotocol/sdk";

const program = spawn(process.argv[2], process.argv.slice(3), { stdio: ["pipe", "pipe", "inherit"] });
const closed = new Promise((resolve) => program.on("close", resolve));
const seen = { updates: [], asked: [] };

await client({ name: "test" })
  .onNotification(methods.client.session.update, ({ params }) => {
    seen.updates.push(params.update);
  })
  .onRequest(methods.client.session.requestPermission, ({ params }) => {
    seen.asked.push(params.toolCall.title);
    return { outcome: { outcome: "selected", optionId: params.options.find((option) => option.kind === "allow_once").optionId } };
  })
  .connectWith(ndJsonStream(Writable.toWeb(program.stdin), Readable.toWeb(program.stdout)), async (agent) => {
    const { session } = methods.agent;
    const place = { cwd: process.cwd(), mcpServers: [] };
    await agent.request(methods.agent.initialize, { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} });
    const { sessionId } = await agent.request(session.new, place);
    await agent.request(session.setMode, { sessionId, modeId: "coder" });
    seen.stopReason = (await agent.request(session.prompt, { sessionId, prompt: [{ type: "text", text: "Greet the world" }] })).stopReason;
    await agent.request(session.load, { sessionId, ...place });
  });
program.stdin.end();
console.log(JSON.stringify({ status: await closed, ...seen }));
