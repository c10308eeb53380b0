/** A native command in the background. */

import { type ChildProcess, spawn } from "node:child_process";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { TARGET } from "./built.js";

export interface Report {
  readonly ok: boolean;
  readonly ticks: number;
  readonly hash: string;
  readonly desyncs: number;
  readonly hashes_checked: number;
  readonly bundles: string[];
  readonly scores: Record<string, number>;
  readonly error?: string;
}

export class Program {
  stdout = "";
  stderr = "";
  readonly ended: Promise<number | null>;
  readonly #child: ChildProcess;

  constructor(name: string, args: readonly string[], cwd: string) {
    this.#child = spawn(join(TARGET, "debug", name), [...args, "--json"], {
      cwd,
      timeout: 300_000,
    });
    this.#child.stdout?.on("data", (text) => (this.stdout += String(text)));
    this.#child.stderr?.on("data", (text) => (this.stderr += String(text)));
    this.ended = new Promise((resolve, reject) =>
      this.#child.on("close", resolve).on("error", reject),
    );
  }

  /** Waits until it has printed this, and gives it. */
  async says(pattern: RegExp): Promise<string> {
    await expect.poll(() => this.stdout + this.stderr).toMatch(pattern);
    return pattern.exec(this.stdout + this.stderr)?.[0] ?? "";
  }

  invite(): Promise<string> {
    return this.says(/^ninepin:\S+(?=\n)/u);
  }

  link(): Promise<string> {
    return this.says(/https?:\/\/\S+(?=\n)/u);
  }

  /** Each line that it printed, once it has ended. */
  async lines<Line>(): Promise<Line[]> {
    await this.ended;
    return this.stdout
      .split("\n")
      .flatMap((line): Line[] => (line.startsWith("{") ? [JSON.parse(line)] : []));
  }

  async report(): Promise<Report> {
    const last = (await this.lines<Report>()).at(-1);
    if (!last) throw new Error(`it printed no report: ${this.stderr}`);
    return last;
  }

  signal(name: NodeJS.Signals): this {
    this.#child.kill(name);
    return this;
  }
}
