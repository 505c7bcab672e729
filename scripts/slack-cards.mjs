// Reads columns of {name, blocks} as JSON on stdin, and prints a page that looks much like Slack.
import { readFileSync } from "node:fs";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { Message } from "slack-blocks-to-jsx";

const time = new Date(2026, 0, 5, 10, 30);
const colours = { Longthread: "#4a154b", Ann: "#2b8a6e" };

function avatar(name) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 36 36">
    <rect width="36" height="36" rx="7" fill="${colours[name]}"/>
    <text x="18" y="25" text-anchor="middle" font-family="Lato" font-size="20" fill="#fff">${name[0]}</text></svg>`;
  return `data:image/svg+xml,${encodeURIComponent(svg)}`;
}

function message({ name, blocks }) {
  const drawn = createElement(Message, { name, blocks, time, logo: avatar(name), theme: "light" });
  return `<div class="${name}">${renderToStaticMarkup(drawn)}</div>`;
}

const columns = JSON.parse(readFileSync(0, "utf8"));
console.log(`<!DOCTYPE html><meta charset="utf-8">
<style>${readFileSync("node_modules/slack-blocks-to-jsx/dist/style.css", "utf8")}
  body { margin: 20px; display: flex; gap: 24px; background: #fff; }
  body > section { flex: 1; min-width: 0; display: flex; flex-direction: column; gap: 12px; }
  body > section + section { border-left: 1px solid #ddd; padding-left: 24px; }
  #slack_blocks_to_jsx :is(section, section :not(code, pre, code *, pre *)) { font-family: Lato, sans-serif !important; }
  #slack_blocks_to_jsx .slack_blocks_to_jsx__markdown_block :not(pre, pre *),
  #slack_blocks_to_jsx .slack_blocks_to_jsx__markdown_block { white-space: normal !important; }
  .Ann .slack_blocks_to_jsx--header > h3 + div { display: none; } /* the APP badge */
</style>
${columns.map((column) => `<section>${column.map(message).join("")}</section>`).join("")}`);
