import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { LaunchOptions } from "@playwright/test";

/** `CHROMIUM`, or one on the path, or else Playwright's own. */
export function launchOptions(...args: string[]): LaunchOptions {
  const onPath = (process.env["PATH"] ?? "")
    .split(delimiter)
    .flatMap((folder) =>
      ["chromium", "chromium-browser", "google-chrome"].map((it) => join(folder, it)),
    );
  const executablePath = process.env["CHROMIUM"] ?? onPath.find((path) => existsSync(path));
  return {
    ...(executablePath && { executablePath }),
    args: ["--enable-unsafe-swiftshader", ...args],
  };
}
