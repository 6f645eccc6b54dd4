// Prints all figures as one table, and writes them as JSON.

import { mkdirSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { dirname, join } from "node:path";
import type { Reporter, TestCase, TestResult } from "@playwright/test/reporter";
import { REPOSITORY } from "../../support/server.ts";
import { type Figure, isMet, type Target } from "./figures.ts";

const number = (value: number) => value.toLocaleString("en-GB", value < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

function describe(target: Target, unit: string): string {
  if ("most" in target) return `≤ ${number(target.most)} ${unit}`;
  if ("least" in target) return `≥ ${number(target.least)} ${unit}`;
  return "ratio" in target ? `≤ ${target.ratio}×` : `≤ 1/${target.faster}`;
}

function cells(figure: Figure): string[] {
  const { name, value, unit, peer, target } = figure;
  const ratio = peer && value / peer.value;
  return [
    name,
    `${number(value)} ${unit}`,
    peer ? `${number(peer.value)} ${unit}, ${peer.name}` : "",
    ratio ? (ratio < 0.5 ? `1/${number(1 / ratio)}` : `${ratio.toFixed(2)}×`) : "",
    target ? describe(target, unit) : "",
    target ? { true: "met", false: "MISSED", undefined: "NO PEER" }[`${isMet(figure)}` as const] : "",
  ];
}

export default class Table implements Reporter {
  private readonly figures: Figure[] = [];
  private browser = "";

  onTestEnd(_: TestCase, { attachments }: TestResult) {
    for (const { name, body } of attachments) {
      if (name === "figure") this.figures.push(JSON.parse(String(body)));
      if (name === "browser") this.browser = String(body);
    }
  }

  onEnd() {
    const machine = `${cpus().length} cores of ${cpus()[0]?.model}; ${this.browser}`;
    const rows = [["Figure", "Threadlens", "Peer", "Ratio", "Target", ""], ...this.figures.map(cells)];
    const width = (column: number) => Math.max(...rows.map((row) => row[column]!.length));
    const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(width(column))).join("  ").trimEnd());
    console.log(`\n${machine}\n\n${lines.join("\n")}\n`);

    const path = process.env.THREADLENS_FIGURES ?? join(REPOSITORY, "test-results/figures.json");
    mkdirSync(dirname(path), { recursive: true });
    const figures = this.figures.map((figure) => ({ ...figure, isMet: isMet(figure) }));
    writeFileSync(path, JSON.stringify({ machine, figures }, undefined, 2));
  }
}
