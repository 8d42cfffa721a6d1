import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  { languageOptions: { globals: { Buffer: "readonly", process: "readonly", URL: "readonly" } }, rules: { eqeqeq: "error" } },
  { files: ["**/*.cjs"], languageOptions: { sourceType: "commonjs" }, rules: { "@typescript-eslint/no-require-imports": "off" } },
];
