// A host made with the official TypeScript SDK: node host.mjs NODE_MODULES COMMAND...
import { createRequire } from "node:module";

const [modules, command, ...args] = process.argv.slice(2);
const require = createRequire(`${modules}/`);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { ElicitRequestSchema } = require("@modelcontextprotocol/sdk/types.js");

const seen = { progress: 0 };
const client = new Client({ name: "typescript-host", version: "1" }, { capabilities: { elicitation: {} } });
client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
  seen.asked = params.message;
  return { action: "accept", content: {} };
});
await client.connect(new StdioClientTransport({ command, args }));

const call = (name, values, options) => client.callTool({ name, arguments: values }, undefined, options);
seen.tools = (await client.listTools()).tools.map(({ name }) => name);
seen.echo = (await call("all__echo", { message: "你好" })).content[0].text;
seen.sum = (await call("all__get-sum", { a: 2, b: 3 })).content[0].text;
seen.structured = (await call("all__get-structured-content", { location: "Chicago" })).structuredContent;
await call("all__trigger-long-running-operation", { duration: 1, steps: 4 }, { onprogress: () => seen.progress++ });
const [{ uri }] = (await client.listResources()).resources;
seen.resource = (await client.readResource({ uri })).contents.length;
seen.prompt = (await client.getPrompt({ name: "all__simple-prompt" })).messages.length;
await client.close();
console.log(JSON.stringify(seen));
