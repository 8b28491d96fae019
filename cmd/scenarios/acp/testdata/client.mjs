// An editor on the official SDK: it runs one prompt against the command in its
// arguments, allows what is asked once, loads the session again, and prints what it saw.
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";

const agent = spawn(process.argv[2], process.argv.slice(3), { stdio: ["pipe", "pipe", "inherit"] });
const seen = { updates: [], asked: [] };
const editor = {
  async sessionUpdate({ update }) {
    seen.updates.push(update);
  },
  async requestPermission({ toolCall, options }) {
    seen.asked.push(toolCall.title);
    return { outcome: { outcome: "selected", optionId: options.find((option) => option.kind === "allow_once").optionId } };
  },
};
const connection = new acp.ClientSideConnection(() => editor, acp.ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout)));

await connection.initialize({ protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} });
const place = { cwd: process.cwd(), mcpServers: [] };
const { sessionId } = await connection.newSession(place);
await connection.setSessionMode({ sessionId, modeId: "coder" });
seen.stopReason = (await connection.prompt({ sessionId, prompt: [{ type: "text", text: "Greet the world" }] })).stopReason;
await connection.loadSession({ sessionId, ...place });
agent.stdin.end();
agent.on("close", (status) => console.log(JSON.stringify({ ...seen, status })));
