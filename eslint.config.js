import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  // The compiler knows the globals, and reports an unknown name.
  { rules: { eqeqeq: "error", "no-undef": "off" } },
  { files: ["**/*.cjs"], languageOptions: { sourceType: "commonjs" }, rules: { "@typescript-eslint/no-require-imports": "off" } },
];
