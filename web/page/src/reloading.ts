/** Learning from `ninepin view` that the world's file has been saved. */

import { download } from "./files.js";

const EVERY_MS = 250;

/** What the server says of a world: how many times it has loaded anew, and why the last try failed. */
interface News {
  readonly version: number;
  readonly mistake: string | null;
}

export interface Watcher {
  reload(): Promise<void>;
  /** With `null`, the last mistake has been mended. */
  tell(mistake: string | null): void;
}

/** Loads the world at `path`, and again whenever it changes, until `signal` says to stop. A server that does not answer is asked again. */
export async function watch(path: string, watcher: Watcher, signal: AbortSignal): Promise<void> {
  let known: News | undefined;
  const look = async (): Promise<void> => {
    const news = await newsOf(path);
    if (signal.aborted) return;
    const isNew = !known || (news !== undefined && news.version !== known.version);
    if (isNew) await watcher.reload();
    const told = isNew ? null : known?.mistake;
    if (news && news.mistake !== told) watcher.tell(news.mistake);
    known = news ?? known ?? { version: -1, mistake: null };
    setTimeout(() => void look(), EVERY_MS);
  };
  await look();
}

async function newsOf(path: string): Promise<News | undefined> {
  try {
    const { bytes } = await download(`${path}-news`, "");
    const news: unknown = JSON.parse(new TextDecoder().decode(bytes));
    return isNews(news) ? news : undefined;
  } catch {
    return undefined;
  }
}

function isNews(it: unknown): it is News {
  return typeof it === "object" && it !== null && "version" in it && "mistake" in it;
}
