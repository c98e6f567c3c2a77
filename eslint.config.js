import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "build/", "dist/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-eval": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: "MemberExpression[property.name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "Comment text must stay text: build nodes instead.",
        },
      ],
    },
  },
  {
    // Classic scripts share one global scope, which tsc checks and ESLint cannot see.
    files: ["extension/**/*.js"],
    ignores: ["extension/ui/**"],
    languageOptions: { sourceType: "script" },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
  { files: ["extension/**/*.js", "tests/**/*.js"], rules: { "no-undef": "off" } },
];
