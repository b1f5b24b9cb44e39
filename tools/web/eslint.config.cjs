const js = require("@eslint/js");

const globals = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

module.exports = [
  js.configs.recommended,
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "script", globals: globals("document", "ResizeObserver", "URLSearchParams", "window") },
  },
  {
    files: ["**/*.cjs"],
    languageOptions: { globals: globals("__dirname", "document", "getComputedStyle", "process", "window") },
  },
];
