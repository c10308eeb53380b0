/** The shipped worlds, and a way to join. */

import type { Game } from "ninepin";
import { element, spaced } from "../dom.js";
import type { Screen } from "./screen.js";

export function homeScreen(game: Game): Screen {
  const worlds = game.worlds.map(({ name, about }) =>
    element(
      "a",
      { className: "card", href: `#${new URLSearchParams({ world: name }).toString()}` },
      element("strong", {}, name),
      element("span", { className: "dim" }, about),
    ),
  );
  const field = (name: string, placeholder: string): HTMLInputElement =>
    element("input", { type: "text", name, placeholder, ariaLabel: placeholder });
  const [invite, name] = [field("invite", "Invite"), field("name", "Your name")];
  invite.required = true;
  const form = element("form", { className: "row" }, invite, name, element("button", {}, "Join"));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const before = location.hash;
    // It may be the whole link that the host printed.
    const given = new URLSearchParams(invite.value.split("#")[1]).get("invite") ?? invite.value;
    location.hash = new URLSearchParams({ invite: given, name: name.value }).toString();
    if (location.hash === before) dispatchEvent(new HashChangeEvent("hashchange"));
  });
  const content = element(
    "div",
    {},
    element("h1", {}, spaced(game.id)),
    element("p", { className: "dim" }, "Physics that gives the same bits on every machine."),
    element("h2", { hidden: worlds.length === 0 }, "Play alone"),
    element("nav", {}, ...worlds),
    element("h2", {}, "Join a match"),
    form,
    element("h2", {}, "Open a file"),
    element("p", {}, "Drop a replay, a desync's bundle, or a world with the files that it names."),
  );
  return { title: "", nodes: [element("main", { className: "home" }, content)], close: () => {} };
}
