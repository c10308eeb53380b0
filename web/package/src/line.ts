/** One WebTransport connection to a host. Messages go on one stream, each after its length as four little-endian bytes. */

const MAX_MESSAGE_BYTES = 1 << 16;
/** A datagram that has waited this long holds inputs that a later one has too. */
const STALE_MS = 100;
/** A browser holds only one each way by default. A page with long frames would then fall ever further behind. */
const DATAGRAMS_HELD = 128;

export interface Listener {
  packet(bytes: Uint8Array, isDatagram: boolean): void;
  closed(why: string, isOnPurpose: boolean): void;
}

export class Dialler {
  readonly #address: string;
  readonly #pin: Uint8Array<ArrayBuffer>;
  readonly #Transport: typeof WebTransport;
  /** Which way has worked. */
  #isPinned: boolean | undefined;

  constructor(address: string, pin: readonly number[], Transport: typeof WebTransport | undefined) {
    this.#address = address;
    this.#pin = Uint8Array.from(pin);
    this.#Transport = Transport ?? builtIn();
  }

  /**
   * A browser takes a pinned certificate only if it lasts 14 days at most. A host with a longer one must have it from
   * an authority, so that is tried next.
   */
  async dial(patienceMs: number): Promise<Line> {
    const signal = AbortSignal.timeout(patienceMs);
    const attempt = async (isPinned: boolean): Promise<Line> => {
      const line = await this.#open(isPinned, signal);
      this.#isPinned = isPinned;
      return line;
    };
    try {
      return await attempt(this.#isPinned ?? true).catch((error: unknown) => {
        if (this.#isPinned !== undefined || signal.aborted) throw error;
        return attempt(false);
      });
    } catch (cause) {
      const why = signal.aborted
        ? `no host answered in ${patienceMs / 1000} seconds`
        : "no host is there, its certificate is not the invite's or has run out, or the browser forbids it";
      throw new Error(`cannot connect to ${this.#address}: ${why}`, { cause });
    }
  }

  async #open(isPinned: boolean, signal: AbortSignal): Promise<Line> {
    const pins = [{ algorithm: "sha-256", value: this.#pin }];
    const options = isPinned ? { serverCertificateHashes: pins } : {};
    const transport = new this.#Transport(`https://${this.#address}/`, options);
    transport.closed.catch(ignore);
    const giveUp = (): void => transport.close();
    signal.addEventListener("abort", giveUp);
    try {
      await transport.ready;
      return new Line(transport, await transport.createBidirectionalStream());
    } finally {
      signal.removeEventListener("abort", giveUp);
    }
  }
}

function builtIn(): typeof WebTransport {
  if (typeof WebTransport === "function") return WebTransport;
  if (typeof document === "undefined") {
    throw new Error("there is no WebTransport here: give one as the option `WebTransport`");
  }
  throw new Error(
    isSecureContext
      ? "this browser has no WebTransport, which a match needs: try a recent Chrome, Edge or Firefox"
      : "WebTransport needs a secure page: open this one by HTTPS, or at localhost",
  );
}

type Writer = WritableStreamDefaultWriter<Uint8Array>;

export class Line {
  readonly #transport: WebTransport;
  readonly #stream: ReadableStream<Uint8Array>;
  readonly #messages: Writer;
  readonly #datagrams: Writer;
  #listener: Listener | undefined;

  constructor(transport: WebTransport, stream: WebTransportBidirectionalStream) {
    // The standard has moved from `writable` to this, and browsers have one or the other.
    const datagrams: WebTransportDatagramDuplexStream & { createWritable?(): WritableStream } =
      transport.datagrams;
    datagrams.outgoingMaxAge = STALE_MS;
    for (const limit of ["HighWaterMark", "MaxBufferedDatagrams"]) {
      Object.assign(datagrams, {
        [`incoming${limit}`]: DATAGRAMS_HELD,
        [`outgoing${limit}`]: DATAGRAMS_HELD,
      });
    }
    this.#transport = transport;
    this.#stream = stream.readable;
    this.#messages = stream.writable.getWriter();
    this.#datagrams = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
  }

  listen(listener: Listener): void {
    this.#listener = listener;
    this.#readDatagrams().catch(ignore);
    this.#readMessages().then(
      (why) => this.#listener?.closed(why, true),
      () => this.#listener?.closed("the connection failed", false),
    );
  }

  /** A failure is not told here: the connection's end is. */
  send(bytes: Uint8Array, isDatagram: boolean): void {
    if (isDatagram) {
      // Past that, one is better lost than late.
      if ((this.#datagrams.desiredSize ?? 0) > -DATAGRAMS_HELD)
        this.#datagrams.write(bytes).catch(ignore);
      return;
    }
    const framed = new Uint8Array(4 + bytes.length);
    new DataView(framed.buffer).setUint32(0, bytes.length, true);
    framed.set(bytes, 4);
    this.#messages.write(framed).catch(ignore);
  }

  /** Nothing more is told of it. */
  close(): void {
    this.#listener = undefined;
    this.#transport.close();
  }

  async #readDatagrams(): Promise<void> {
    await each(this.#transport.datagrams.readable, (bytes) => this.#listener?.packet(bytes, true));
  }

  /** Gives why there are no more. */
  async #readMessages(): Promise<string> {
    let waiting = new Uint8Array();
    await each(this.#stream, (more) => {
      const joined = new Uint8Array(waiting.length + more.length);
      joined.set(waiting);
      joined.set(more, waiting.length);
      for (waiting = joined; waiting.length >= 4;) {
        const length = new DataView(waiting.buffer, waiting.byteOffset).getUint32(0, true);
        if (length > MAX_MESSAGE_BYTES) {
          this.#listener?.closed("a message is past the limit, 64 KiB", true);
          this.close();
        }
        if (waiting.length < 4 + length) break;
        this.#listener?.packet(waiting.subarray(4, 4 + length), false);
        waiting = waiting.subarray(4 + length);
      }
    });
    return "it closed the connection";
  }
}

async function each(
  stream: ReadableStream<Uint8Array>,
  take: (bytes: Uint8Array) => void,
): Promise<void> {
  const reader = stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) take(next.value);
}

function ignore(): void {}
