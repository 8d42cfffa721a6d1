// Starts the project's application, and drives Chromium on it. Usage: node browser.ts PLAYWRIGHT_FOLDER CHROMIUM
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "./rpc.ts";
import type { AddressInfo } from "node:net";
import type * as Playwright from "playwright-core";

const { chromium }: typeof Playwright = createRequire(import.meta.url)(String(process.argv[2]));
const PATIENCE = 10_000;
const launching = chromium.launch({ executablePath: process.argv[3], args: ["--disable-quic"] });
launching.catch(() => undefined);
let page: Playwright.Page;
let output = "";
const messages: { kind: string; text: string }[] = [];

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

serve({
  async boot({
    command,
    env,
    script,
    seconds,
  }: {
    command: string;
    env: Record<string, string>;
    script: string;
    seconds: number;
  }) {
    const port = await freePort();
    const baseURL = `http://127.0.0.1:${port}`;
    const app = spawn(command, {
      shell: true,
      env: { ...process.env, ...env, PORT: String(port) },
      stdio: ["ignore", "pipe", "pipe"],
    });
    for (const stream of [app.stdout, app.stderr])
      stream.on("data", (chunk) => (output = (output + chunk).slice(-3000)));
    page = await (await launching).newPage({ baseURL, viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(PATIENCE);
    page.on("console", (message) =>
      messages.push({ kind: message.type(), text: `${message.text()} ${message.location().url.replace(baseURL, "")}` }),
    );
    page.on("pageerror", (error) => messages.push({ kind: "error", text: String(error) }));
    await page.addInitScript(script);
    for (const end = Date.now() + seconds * 1000; Date.now() < end && app.exitCode === null; await sleep(50)) {
      if (await fetch(baseURL, { signal: AbortSignal.timeout(PATIENCE) }).catch(() => false)) return true;
    }
    return false;
  },
  output: () => output,
  messages: () => messages.splice(0),
  async open({ path }: { path?: string }) {
    await (path ? page.goto(path) : page.reload());
  },
  click: ({ selector }: { selector: string }) => page.locator(selector).first().click(),
  wait: ({ selector, state }: { selector: string; state: "visible" | "attached" | "detached" }) =>
    page.locator(selector).first().waitFor({ state }),
  async set({ selector, value }: { selector: string; value: string }) {
    const field = page.locator(selector).first();
    const kind = await field.evaluate((element) => Reflect.get(element, "type"));
    if (kind === "checkbox") await field.setChecked(value === "true");
    else if (kind === "select-one") await field.selectOption(value);
    else await field.fill(value);
  },
  read: ({ selector }: { selector: string }) =>
    page
      .locator(selector)
      .evaluateAll((all: HTMLInputElement[]) =>
        all.map((one) => ({
          text: one.textContent,
          id: one.dataset.id,
          value: String((one.type === "checkbox" ? one.checked : one.value) ?? ""),
        })),
      ),
  evaluate: ({ source }: { source: string }) => page.evaluate(source),
  async request({ method, path, data }: { method: string; path: string; data: unknown }) {
    const response = await page.request.fetch(path, { method, data });
    return [response.status(), await response.text()];
  },
  async screenshot({ path }: { path: string }) {
    await page.screenshot({ path, animations: "disabled" });
  },
});
