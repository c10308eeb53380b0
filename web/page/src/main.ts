/** The page: which screen the link or a file asks for, and the loop that draws it. */

import { Desync, fileKind, type Game, importFiles, init, Replay, World } from "ninepin";
import { checkbox, element, spaced } from "./dom.js";
import { Stage } from "./draw/stage.js";
import { acceptFiles, chiefOf, download, type Opened, read } from "./files.js";
import * as notice from "./notice.js";
import { watch } from "./reloading.js";
import { desyncScreen } from "./screens/desync.js";
import { homeScreen } from "./screens/home.js";
import { joinScreen } from "./screens/match.js";
import { replayScreen } from "./screens/replay.js";
import { sandboxScreen } from "./screens/sandbox.js";
import type { Screen } from "./screens/screen.js";

class Page {
  readonly #game: Game;
  readonly #title = element("span", { className: "title" });
  readonly #switches = element("span", { className: "row" });
  #stage: Stage | undefined;
  #screen: Screen | undefined;
  /** Counts what has been asked for, so that a slow answer does not replace a later one. */
  #asked = 0;
  /** One that comes on every frame is told once. */
  #lastFault = "";
  #watching = new AbortController();

  constructor(game: Game) {
    this.#game = game;
    for (const overlay of ["contacts", "sleep", "areas"] as const) {
      const set = (isOn: boolean): void => void (this.#drawing().overlays[overlay] = isOn);
      this.#switches.append(checkbox(overlay, set));
    }
    const home = element("a", { href: "#" }, spaced(game.id));
    const open = acceptFiles((files) => void this.#openFiles(files));
    document.body.append(
      element("header", { className: "card row" }, home, this.#title, this.#switches, open),
    );
    addEventListener("hashchange", () => void this.follow());
    this.#show(homeScreen(game));
    requestAnimationFrame((now) => this.#frame(now));
  }

  /** All that a link asks for is after its `#`, which a browser sends to no server. */
  async follow(): Promise<void> {
    this.#stopWatching();
    const link = new URLSearchParams(location.hash.slice(1));
    const [invite, world, file] = [link.get("invite"), link.get("world"), link.get("file")];
    if (invite !== null) {
      this.#show(homeScreen(this.#game));
      await this.#open(undefined, () => joinScreen(this.#drawing(), this.#game, invite, link));
    } else if (file !== null) {
      const name = link.get("name") ?? file;
      const reload = (): Promise<void> =>
        this.#open(name, async () => this.#screenFor(await download(file, name), []));
      if (!link.has("reload")) await reload();
      else await watch(file, { reload, tell: tellOfMistake }, this.#watching.signal);
    } else {
      await this.#open(undefined, () =>
        world === null ? homeScreen(this.#game) : this.#shipped(world),
      );
    }
  }

  #stopWatching(): void {
    this.#watching.abort();
    this.#watching = new AbortController();
  }

  #shipped(name: string): Screen {
    const { worlds } = this.#game;
    const world = worlds.find((it) => it.name === name);
    if (world) return sandboxScreen(this.#drawing(), this.#game, name, world.text);
    throw new Error(`there is no world "${name}", but ${worlds.map((it) => it.name).join(", ")}`);
  }

  /** Several are a world with the files that it names. */
  async #openFiles(files: File[]): Promise<void> {
    const first = files.find((file) => /\.toml$/iu.test(file.name)) ?? files[0];
    if (!first) return;
    await this.#open(first.name, async () => {
      const all = await Promise.all(files.map(read));
      const main = chiefOf(all);
      const screen = await this.#screenFor(
        main,
        all.filter((it) => it !== main),
      );
      this.#stopWatching();
      history.replaceState(null, "", "#dropped");
      return screen;
    });
  }

  async #screenFor({ name, bytes }: Opened, beside: Opened[]): Promise<Screen> {
    const kind = fileKind(bytes);
    if (kind === "replay") return replayScreen(this.#drawing(), name, Replay.open(bytes));
    if (kind === "bundle") return desyncScreen(this.#drawing(), name, Desync.open(bytes));
    if (kind === "snapshot") {
      throw new Error("it is a snapshot, and this page opens worlds, replays and desync bundles");
    }
    const files = Object.fromEntries(beside.map((it) => [it.name, it.bytes]));
    const world = World.load(bytes, beside.length > 0 ? await importFiles(files) : undefined);
    const setup = world.setup();
    world.free();
    return sandboxScreen(this.#drawing(), this.#game, name, setup);
  }

  /** If it fails, the screen that is there stays. */
  async #open(subject: string | undefined, make: () => Screen | Promise<Screen>): Promise<void> {
    const turn = ++this.#asked;
    notice.clear();
    try {
      const screen = await make();
      if (turn === this.#asked) this.#show(screen);
      else screen.close();
    } catch (error) {
      if (turn === this.#asked) notice.fail(error, subject);
    }
  }

  #show(screen: Screen): void {
    this.#screen?.close();
    for (const node of this.#screen?.nodes ?? []) node.remove();
    this.#screen = screen;
    this.#title.textContent = screen.title;
    document.title = [screen.title, spaced(this.#game.id)].filter(Boolean).join(" · ");
    this.#switches.hidden = !screen.frame;
    this.#stage?.show(Boolean(screen.frame));
    document.querySelector("header")?.before(...screen.nodes);
  }

  #drawing(): Stage {
    return (this.#stage ??= new Stage());
  }

  #frame(now: number): void {
    requestAnimationFrame((next) => this.#frame(next));
    try {
      this.#screen?.frame?.(now);
    } catch (error) {
      if (String(error) !== this.#lastFault) notice.fail(error);
      this.#lastFault = String(error);
    }
  }
}

function tellOfMistake(mistake: string | null): void {
  if (mistake === null) notice.clear();
  else notice.tell(mistake, true);
}

try {
  await new Page(await init()).follow();
} catch (error) {
  notice.fail(error, "The engine did not load, and it needs WebAssembly with SIMD");
}
