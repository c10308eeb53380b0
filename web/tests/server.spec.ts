/** What `host` and `view` serve, and what they do not. */

import { readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { expect, test } from "./support/test.js";

/** The status for a path that is sent as it is written. */
function statusOf(link: string, request: string): Promise<number> {
  const { hostname, port } = new URL(link);
  return new Promise((resolve, reject) => {
    const socket = connect(Number(port), hostname).on("error", reject);
    socket.once("data", (answer) => {
      resolve(Number(String(answer).split(" ")[1]));
      socket.destroy();
    });
    socket.write(`${request} HTTP/1.1\r\nHost: ${hostname}\r\n\r\n`);
  });
}

test("only the page and the given file are served", async ({ ninepin }) => {
  await ninepin("run", "bowling", "--ticks=5", "--record=given.replay").ended;
  const other = test.info().outputPath("other.txt");
  writeFileSync(other, "private");
  const view = await ninepin("view", "given.replay").link();
  const host = await ninepin("host", "bowling", "--record=hosted.replay").link();

  const file = new URLSearchParams(new URL(view).hash.slice(1)).get("file");
  const served = await fetch(new URL(file ?? "", view));
  expect(Buffer.from(await served.arrayBuffer())).toEqual(
    readFileSync(test.info().outputPath("given.replay")),
  );
  const paths = [
    "/given.replay",
    "/hosted.replay",
    "/other.txt",
    "/./other.txt",
    "/assets/../other.txt",
    "/assets/%2e%2e/other.txt",
    "/assets/",
    other,
    `/${other}`,
  ];
  for (const link of [view, host]) {
    expect(await statusOf(link, "GET /")).toBe(200);
    expect(await statusOf(link, "PUT /index.html")).toBe(405);
    for (const path of paths) expect(await statusOf(link, `GET ${path}`), path).toBe(404);
  }
});

test("a page's address that is taken is refused, and the match is not begun", async ({
  ninepin,
}) => {
  const { host: taken } = new URL(await ninepin("view").link());
  const second = ninepin("host", "bowling", "--page", taken);
  expect((await second.report()).error).toContain(`cannot serve the page on ${taken}`);
  expect(await second.ended).toBe(2);
});
