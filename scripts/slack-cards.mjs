// Reads {columns: [{title, messages: [{name, blocks}]}], caption} as JSON on stdin,
// and prints a page that looks much like Slack.
import { readFileSync } from "node:fs";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { Message } from "slack-blocks-to-jsx";

const time = new Date(2026, 0, 5, 10, 30);
const colours = { Longthread: "#4a154b", Ann: "#2b8a6e", Bob: "#b4601a" };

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

function column({ title, messages }) {
  return `<section><h2>${title}</h2>${messages.map(message).join("")}</section>`;
}

const { columns, caption } = JSON.parse(readFileSync(0, "utf8"));
console.log(`<!DOCTYPE html><meta charset="utf-8">
<style>${readFileSync("node_modules/slack-blocks-to-jsx/dist/style.css", "utf8")}
  body { margin: 20px; background: #fff; font-family: Lato, sans-serif; }
  main { display: flex; gap: 24px; }
  main > section > h2, body > footer { margin: 0; color: #616061; font-size: 15px; }
  body > footer { margin-top: 16px; text-align: center; font-style: italic; }
  main > section { flex: 1; min-width: 0; display: flex; flex-direction: column; gap: 12px; }
  main > section + section { border-left: 1px solid #ddd; padding-left: 24px; }
  #slack_blocks_to_jsx :is(section, section :not(code, pre, code *, pre *)) { font-family: Lato, sans-serif !important; }
  #slack_blocks_to_jsx .slack_blocks_to_jsx__markdown_block :not(pre, pre *),
  #slack_blocks_to_jsx .slack_blocks_to_jsx__markdown_block { white-space: normal !important; }
  :is(.Ann, .Bob) .slack_blocks_to_jsx--header > h3 + div { display: none; } /* the APP badge */
</style>
<main>${columns.map(column).join("")}</main>
<footer>${caption}</footer>`);
