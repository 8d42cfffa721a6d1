import typescript from "typescript-eslint";

export default [typescript.configs.base, { files: ["**/*.ts"], rules: { eqeqeq: "error", "no-debugger": "error" } }];
