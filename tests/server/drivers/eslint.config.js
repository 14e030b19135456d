const { recommended } = require("@eslint/js").configs;

const globals = { Buffer: "readonly", console: "readonly", process: "readonly" };
module.exports = [recommended, { languageOptions: { sourceType: "commonjs", globals } }];
