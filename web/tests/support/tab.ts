/** A tab that can really be hidden. Playwright keeps every tab shown while it is attached, so it lets go for that time. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { chromium, expect, type Page } from "@playwright/test";
import { launchOptions } from "./browser.js";

/** Gives the same tab, shown again. */
export type Hide = (page: Page, seconds: number) => Promise<Page>;

export async function withTab(
  profile: string,
  use: (page: Page, hide: Hide) => Promise<void>,
): Promise<void> {
  const { executablePath = chromium.executablePath(), args = [] } = launchOptions();
  const own = [
    "--headless",
    "--window-size=880,640",
    "--remote-debugging-port=0",
    `--user-data-dir=${profile}`,
  ];
  const quiet = [
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const child = spawn(executablePath, [...args, ...own, ...quiet, ...asRoot, "about:blank"], {
    timeout: 600_000,
  });
  const [ended, pattern] = [once(child, "exit"), /ws:\/\/([^/]+)\//u];
  let said = "";
  child.stderr.on("data", (text) => (said += String(text)));
  try {
    await expect.poll(() => said).toMatch(pattern);
    const server = `http://${pattern.exec(said)?.[1]}`;
    const attach = async (): Promise<Page> => {
      const pages = (await chromium.connectOverCDP(server)).contexts().flatMap((it) => it.pages());
      const page = pages.find((it) => it.url() !== "about:blank") ?? pages[0];
      if (!page) throw new Error("the browser has no tab");
      return page;
    };
    await use(await attach(), async (page, seconds) => {
      await page.evaluate(() => {
        document.addEventListener(
          "visibilitychange",
          () => (document.body.dataset[document.visibilityState] = String(Date.now())),
        );
      });
      await page.context().browser()?.close();
      const other: { id: string } = await (
        await fetch(`${server}/json/new`, { method: "PUT" })
      ).json();
      await setTimeout(seconds * 1000);
      await fetch(`${server}/json/close/${other.id}`);
      const shown = await attach();
      const hiddenMs = (): Promise<number> =>
        shown.evaluate(
          () => Number(document.body.dataset["visible"]) - Number(document.body.dataset["hidden"]),
        );
      await expect.poll(hiddenMs).toBeGreaterThan(seconds * 500);
      return shown;
    });
  } finally {
    child.kill();
    await ended;
  }
}
