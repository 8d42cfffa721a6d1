// Serves JSON-RPC, framed as in the Language Server Protocol, on descriptors 3 (in) and 4 (out).
import { Socket } from "node:net";

const output = new Socket({ fd: 4, readable: false });

function send(message: object) {
  const body = JSON.stringify({ jsonrpc: "2.0", ...message });
  output.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
}

/** Answers calls until the input closes. */
export function serve(methods: Record<string, (params: never, signal: AbortSignal) => unknown>) {
  const running = new Map<number, AbortController>();

  async function answer({ id, method, params }: { id: number; method: string; params: never }) {
    if (method === "$/cancelRequest") return running.get(Reflect.get(params, "id"))?.abort();
    const controller = new AbortController();
    running.set(id, controller);
    try {
      const handler = methods[method];
      if (!handler) throw new Error(`unknown method ${method}`);
      send({ id, result: (await handler(params, controller.signal)) ?? null });
    } catch (error) {
      send({ id, error: { code: -32603, message: String(error) } });
    }
    running.delete(id);
  }

  let pending = Buffer.alloc(0);
  const input = new Socket({ fd: 3, writable: false });
  input.on("end", () => process.exit());
  input.on("data", (chunk: Buffer) => {
    pending = Buffer.concat([pending, chunk]);
    for (let gap; (gap = pending.indexOf("\r\n\r\n")) >= 0;) {
      const end = gap + 4 + Number(pending.toString("latin1", "Content-Length:".length, gap));
      if (pending.length < end) break;
      void answer(JSON.parse(pending.toString("utf8", gap + 4, end)));
      pending = pending.subarray(end);
    }
  });
}
