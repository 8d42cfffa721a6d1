// Keeps the project's Prettier loaded. It runs in the folder where the project would run Prettier.
import { createRequire } from "node:module";
import { join } from "node:path";
import type * as Prettier from "prettier";
import { serve } from "./rpc.ts";

const prettier: typeof Prettier = createRequire(join(process.cwd(), "package.json"))("prettier");

serve({
  async format({ file, text, config }: { file: string; text: string; config: string | null }) {
    const options = await prettier.resolveConfig(file, {
      config: config ?? undefined,
      editorconfig: true,
      useCache: false,
    });
    return prettier.format(text, { ...options, filepath: file });
  },
});
