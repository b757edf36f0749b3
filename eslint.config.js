import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";

const assets = "internal/server/web/**/*.js";

export default defineConfig(
  globalIgnores(["dist/", "plaza-data/", "tools/browsers/testdata/"]),
  js.configs.recommended,
  {
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  { files: ["internal/**/*.js"], languageOptions: { globals: globals.browser } },
  {
    files: [assets],
    languageOptions: { ecmaVersion: 2022 }, // tools/browsers refuses the parts of it that the oldest browsers lack
    rules: { "no-console": ["error", { allow: ["warn", "error"] }] },
  },
  { files: ["internal/core/**/*.js"], languageOptions: { globals: globals.node } },
  { ignores: ["internal/**"], languageOptions: { globals: globals.node } },
);
