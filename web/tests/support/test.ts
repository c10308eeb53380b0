/** Tests whose programs are stopped after them, and whose page must log no error. */

import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { test as base, expect, type Locator, type Page } from "@playwright/test";
import { built } from "./built.js";
import { Program } from "./program.js";

export { expect };

type Start = (...args: string[]) => Program;

function starter(name: string) {
  // Playwright reads the first parameter's pattern.
  // oxlint-disable-next-line no-empty-pattern
  return async ({}, use: (start: Start) => Promise<void>): Promise<void> => {
    const all: Program[] = [];
    await use((...args) => {
      const program = new Program(name, args, base.info().outputPath());
      all.push(program);
      return program;
    });
    await Promise.all(all.map((program) => program.signal("SIGKILL").ended));
  };
}

export const test = base.extend<{ ninepin: Start; ownGame: Start }>({
  ninepin: starter("ninepin"),
  ownGame: starter("own-game"),
  page: async ({ page }, use) => {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      const isOfNetwork = message.text().includes("net::ERR_");
      if (message.type() === "error" && !isOfNetwork) errors.push(message.text());
    });
    await use(page);
    expect(errors).toEqual([]);
  },
});

const KINDS: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
};

/** Serves a folder as a static host would, under a path of its own, until the page closes. Any other file is a blank page. */
export async function hostStatically(page: Page, folder = built("pages")): Promise<string> {
  const server = createServer((request, response) => {
    const path = join(folder, request.url?.replace("/some/folder/", "") || "index.html");
    response.setHeader("Content-Type", KINDS[extname(path)] ?? "text/html");
    response.end(existsSync(path) ? readFileSync(path) : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  page.on("close", () => server.close());
  const address = server.address();
  return `http://127.0.0.1:${typeof address === "object" ? address?.port : ""}/some/folder/`;
}

/** The value beside a label in the panel. */
export function figure(page: Page, label: string): Locator {
  return page.locator(`dt:text-is(${JSON.stringify(label)}) + dd`);
}

/** The last number in it. */
export async function count(page: Page, label: string): Promise<number> {
  return Number(/(-?\d+)\D*$/u.exec((await figure(page, label).textContent()) ?? "")?.[1]);
}

/** Drops files on the page. Each is by its name, and is its bytes or a path to read. */
export async function drop(page: Page, files: Record<string, Uint8Array | string>): Promise<void> {
  await page.getByRole("button", { name: "Open a file" }).waitFor();
  const encoded = await Promise.all(
    Object.entries(files).map(async ([name, file]) => {
      const bytes = typeof file === "string" ? await readFile(file) : Buffer.from(file);
      return { name, data: bytes.toString("base64") };
    }),
  );
  const dataTransfer = await page.evaluateHandle((all) => {
    const transfer = new DataTransfer();
    for (const { name, data } of all) {
      transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
    }
    return transfer;
  }, encoded);
  await page.dispatchEvent("body", "drop", { dataTransfer });
}

export type Tint = "red" | "green" | "blue" | "cyan";

/** How many pixels of the picture are plainly of each colour, with the panels left out. */
export function pixels(page: Page): Promise<Record<Tint, number>> {
  return page.evaluate(async () => {
    // The picture lasts only until the end of the frame that drew it.
    await new Promise(requestAnimationFrame);
    const stage = document.querySelector("canvas.stage");
    const pen = new OffscreenCanvas(innerWidth, innerHeight).getContext("2d");
    if (stage instanceof HTMLCanvasElement) pen?.drawImage(stage, 0, 0);
    const shot = pen?.getImageData(0, 0, innerWidth, innerHeight).data ?? [];
    const counts = { red: 0, green: 0, blue: 0, cyan: 0 };
    for (let k = 0; k < shot.length; k += 4) {
      const [r = 0, g = 0, b = 0] = [shot[k], shot[k + 1], shot[k + 2]];
      if (r > 2 * Math.max(g, b) + 20) counts.red++;
      if (g > Math.max(r, b) + 60) counts.green++;
      if (b > 2 * Math.max(r, g) + 20) counts.blue++;
      if (Math.min(g, b) > r + 100) counts.cyan++;
    }
    return counts;
  });
}

/** Markup that would make an element, if it were taken for markup. */
export const MARKUP = "<img src=x id=made>";
