/** One message at a time, over all else. */

import { button, element } from "./dom.js";

const text = element("p");
const node = element(
  "div",
  { className: "card notice", hidden: true },
  text,
  button("Close", clear),
);
document.body.append(node);

export function tell(message: string, isError = false): void {
  node.role = isError ? "alert" : "status";
  node.classList.toggle("error", isError);
  text.textContent = message;
  node.hidden = false;
}

/** `subject` is the file that it is about. */
export function fail(error: unknown, subject?: string): void {
  const cause = error instanceof Error ? error.message : String(error);
  if (error instanceof WebAssembly.RuntimeError) {
    tell(`The engine has stopped (${cause}). It may be out of memory. Reload the page.`, true);
  } else if (subject === undefined) {
    tell(cause.charAt(0).toUpperCase() + cause.slice(1), true);
  } else {
    tell(`${subject}: ${cause}`, true);
  }
}

export function clear(): void {
  node.hidden = true;
}
