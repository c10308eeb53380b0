/** Making elements. Every string goes in as text, and never as markup. */

type Child = Node | string;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** It gives up the focus once it is clicked, so that Space is the game's again. */
export function button(label: string, act: () => void): HTMLButtonElement {
  const made = element("button", { type: "button" }, label);
  made.addEventListener("click", (click) => {
    if (click.detail > 0) made.blur();
    act();
  });
  return made;
}

export function checkbox(label: string, set: (isOn: boolean) => void): HTMLLabelElement {
  const box = element("input", { type: "checkbox" });
  box.addEventListener("click", (click) => {
    if (click.detail > 0) box.blur();
    set(box.checked);
  });
  return element("label", {}, box, ` ${label}`);
}

export function choice(
  label: string,
  options: readonly string[],
  first: string,
  choose: (option: string) => void,
): HTMLLabelElement {
  const select = element("select", {}, ...options.map((it) => element("option", {}, it)));
  select.value = first;
  select.addEventListener("change", () => {
    select.blur();
    choose(select.value);
  });
  return element("label", {}, `${label} `, select);
}

/** Whether a key is for a field or a button, or for the browser, and not for the game. */
export function isTyping({ target, ctrlKey, metaKey, altKey, key }: KeyboardEvent): boolean {
  if (ctrlKey || metaKey || altKey) return true;
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("button, a, [type=checkbox]")) return key === " " || key === "Enter";
  return target.matches("select, [type=text], [type=number]");
}

export type Row = readonly [label: string, value: string | number, style?: "good" | "bad"];

/** A titled list of figures, which is hidden while it has none. */
export class Figures {
  readonly node: HTMLElement;
  readonly #list = element("dl");
  #shown = "";

  constructor(title: string) {
    this.node = element("section", { hidden: true }, element("h2", {}, title), this.#list);
  }

  show(rows: readonly Row[]): void {
    const text = JSON.stringify(rows);
    if (text === this.#shown) return;
    this.#shown = text;
    this.node.hidden = rows.length === 0;
    this.#list.replaceChildren(
      ...rows.flatMap(([label, value, style]) => [
        element("dt", {}, label),
        element("dd", { className: style ?? "" }, String(value)),
      ]),
    );
  }
}

export function spaced(name: string): string {
  return name.replaceAll("_", " ");
}
