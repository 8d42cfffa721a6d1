// Serves a model on the given port for as long as the command after it runs.
const { spawn } = require("node:child_process");
const { createServer } = require("node:http");

const [port, program, ...rest] = process.argv.slice(2);
const listing = { data: [{ id: "nomic-embed" }, { id: "chat" }, { id: "small-coder" }] };
const reply = { choices: [{ message: { content: "Hello." }, finish_reason: "stop" }] };

createServer((request, response) => {
  response.setHeader("Content-Type", "application/json");
  response.end(JSON.stringify(request.method === "GET" ? listing : reply));
}).listen(Number(port), "127.0.0.1", () => {
  spawn(program, rest, { stdio: "inherit" }).on("exit", (code) => process.exit(code));
});
