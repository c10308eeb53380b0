/** A match in real time: alone, or with a host and every prop predicted. */

import { RawSession, readInvite, Seat } from "../bindings/engine.js";
import { bytesOf, checkLoaded, parse, text } from "./engine.js";
import { type Input, rowsOf } from "./input.js";
import { Dialler, type Line } from "./line.js";
import { Scene } from "./scene.js";
import type { GameEvent } from "./types.js";

/** How long a host has to answer at first, and on each later try. */
const HANDSHAKE_MS = 10_000;
const RETRY_MS = 3_000;
/** A hidden tab gets no frames and few timers, so after this long without an update a packet brings one on. */
const UNATTENDED_MS = 25;
const TIMER_MS = 100;
/** Controls that are not given again in this long are let go. */
const ABANDONED_MS = 1_000;
/** Events past this many are dropped, oldest first, if nobody takes them. */
const MOST_EVENTS = 4_096;

export interface LocalOptions {
  readonly name?: string;
  readonly team?: number;
  /** How many of the game's bots play too, up to 7. */
  readonly bots?: number;
  /** The match's seed. The default is a new one. */
  readonly seed?: number;
}

export interface JoinOptions {
  readonly name?: string;
  readonly team?: number;
  /** Watch, and take no seat. */
  readonly spectate?: boolean;
  /** 16 secret bytes. Joining again with the same ones comes back to the same seat. */
  readonly token?: Uint8Array;
  /** The most ticks to predict, up to 240. With 0 it is plain lockstep. The default is 45. */
  readonly predictionWindow?: number;
  /** For a runtime that has none of its own, as Node. */
  readonly WebTransport?: typeof WebTransport;
}

export type SessionEvent =
  /** A world has come. */
  | { readonly kind: "welcomed"; readonly world: number; readonly tick: number }
  /** One that is predicted is told once more, with the same id. Play its sound when it is new. */
  | {
      readonly kind: "game";
      readonly id: number;
      readonly isNew: boolean;
      readonly status: "predicted" | "confirmed" | "cancelled";
      readonly event: GameEvent;
    }
  /** The host found a hash to differ; or it has sent a snapshot, after that or a time away. */
  | { readonly kind: "desync" | "restored"; readonly tick: number }
  /** The host is silent, or is heard again. */
  | { readonly kind: "interrupted" | "resumed" };

/** How the connection stands, and counts since it began. For a local match all are zero. */
export interface Stats {
  readonly roundTripMs: number;
  readonly jitterMs: number;
  readonly inputDelayMs: number;
  readonly predictedTicks: number;
  /** The last tick whose hash the host has found to be its own. */
  readonly agreedTick: number;
  readonly datagramsReceived: number;
  readonly datagramsLost: number;
  readonly rollbacks: number;
  readonly ticksRedone: number;
  /** The share of those ticks' body steps that was not computed again, from 0 to 1. */
  readonly reused: number;
  readonly stalls: number;
  readonly desyncs: number;
  readonly reconnections: number;
}

interface Status {
  readonly seat: number | null;
  readonly confirmed: { readonly tick: number; readonly hash: string } | null;
  readonly isOver: boolean;
  readonly error: string | null;
  readonly wantsConnection: boolean;
  readonly stats: Stats;
}

/** On every frame, `give` it the controls, `update` it, and draw its `poses`. */
export class Session extends Scene {
  readonly #raw: RawSession;
  #status: Status;
  #events: SessionEvent[] = [];
  #dialler: Dialler | undefined;
  #line: Line | undefined;
  #timer: ReturnType<typeof setInterval> | undefined;
  #nextTry = 0;
  #updatedAt = 0;
  #givenAt = Infinity;
  #onEnd: (() => void)[] = [];

  private constructor(raw: RawSession) {
    super(raw.sight());
    this.#raw = raw;
    this.#status = parse<Status>(raw.status());
  }

  /** Plays a world file, or a `World.setup`, with no host. Its time passes only in `update`. */
  static local(world: string | Uint8Array, options: LocalOptions = {}): Session {
    checkLoaded();
    const { name = "", team = 0, bots = 0, seed = Math.floor(Math.random() * 2 ** 30) } = options;
    const seat = new Seat(text("the name", name), team, undefined, new Uint8Array(16));
    return new Session(RawSession.local(bytesOf(world), seat, bots, seed));
  }

  /** Connects to an invite's host, in at most 10 seconds. The world comes after, with the event `welcomed`. */
  static async join(invite: string, options: JoinOptions = {}): Promise<Session> {
    checkLoaded();
    const { name = "", team = 0, token = crypto.getRandomValues(new Uint8Array(16)) } = options;
    const { address, pin } = parse<{ address: string; pin: number[] }>(
      readInvite(text("the invite", invite)),
    );
    const player = options.spectate === true ? undefined : text("the name", name);
    const seat = new Seat(player, team, options.predictionWindow, token);
    const dialler = new Dialler(address, pin, options.WebTransport);
    const line = await dialler.dial(HANDSHAKE_MS);
    const session = new Session(RawSession.join(invite, seat, performance.now()));
    session.#dialler = dialler;
    session.#timer = setInterval(() => session.#attend(), TIMER_MS);
    session.#use(line);
    return session;
  }

  /** The player's seat, once there is one. Its part is `player` and that number. */
  get seat(): number | undefined {
    return this.#status.seat ?? undefined;
  }

  /** The last tick that no rollback will change, and its hash. */
  get confirmed(): { readonly tick: number; readonly hash: string } | undefined {
    return this.#status.confirmed ?? undefined;
  }

  get stats(): Stats {
    return this.#status.stats;
  }

  /** Whether the match has ended, or the player's part in it. */
  get isOver(): boolean {
    return this.#status.isOver;
  }

  /** Why that was early, if it was. */
  get error(): string | undefined {
    return this.#status.error ?? undefined;
  }

  /** Gives the controls as they are on this frame. Each one-shot acts once, however many ticks the frame has. */
  give(input: Input): void {
    this.#raw.give(JSON.stringify(rowsOf(input)));
    this.#givenAt = performance.now();
  }

  /**
   * Rolls back if it must, takes each step that is due, and gives what has happened. A local match may be given a clock
   * of its own, in milliseconds, to pause it or slow it.
   */
  update(now = performance.now()): SessionEvent[] {
    if (!this.isOver) this.#advance(this.#dialler ? performance.now() : now);
    return this.#events.splice(0);
  }

  /** Says goodbye, and waits until the host has checked the last hashes. */
  async leave(): Promise<void> {
    if (!this.#dialler) this.#status = { ...this.#status, isOver: true };
    if (this.#timer === undefined) return;
    const ended = new Promise<void>((resolve) => this.#onEnd.push(resolve));
    this.#raw.leave();
    this.#advance(performance.now());
    await ended;
  }

  /** Drops the connection too. Without a `leave` first, the host holds the seat for a time. */
  override free(): void {
    this.#stop();
    super.free();
    this.#raw.free();
  }

  #use(line: Line): void {
    this.#line = line;
    line.listen({
      packet: (bytes, isDatagram) => {
        this.#raw.receive(bytes, isDatagram, performance.now());
        this.#attend();
      },
      closed: (why, isOnPurpose) => {
        this.#raw.closed(why, isOnPurpose);
        this.#advance(performance.now());
      },
    });
    this.#advance(performance.now());
  }

  #attend(): void {
    const now = performance.now();
    if (now - this.#givenAt > ABANDONED_MS) {
      this.#raw.give("[]");
      this.#givenAt = Infinity;
    }
    if (now - this.#updatedAt > UNATTENDED_MS) this.#advance(now);
  }

  #advance(now: number): void {
    const news = parse<SessionEvent[]>(this.#raw.update(now));
    if (news.length > 0) this.#events = this.#events.concat(news).slice(-MOST_EVENTS);
    this.#status = parse<Status>(this.#raw.status());
    this.#updatedAt = performance.now();
    for (let next = this.#raw.transmit(); next; next = this.#raw.transmit()) {
      this.#line?.send(next.subarray(1), next[0] === 1);
    }
    if (this.#status.isOver) this.#stop();
    else if (this.#status.wantsConnection) void this.#redial(now);
  }

  async #redial(now: number): Promise<void> {
    this.#hangUp();
    if (now < this.#nextTry) return;
    this.#nextTry = Infinity;
    const line = await this.#dialler?.dial(RETRY_MS).catch(() => undefined);
    this.#nextTry = now + RETRY_MS;
    if (line && this.#timer !== undefined) {
      this.#raw.reconnected();
      this.#use(line);
    } else {
      line?.close();
    }
  }

  #hangUp(): void {
    this.#line?.close();
    this.#line = undefined;
  }

  #stop(): void {
    this.#hangUp();
    clearInterval(this.#timer);
    this.#timer = undefined;
    for (const resolve of this.#onEnd.splice(0)) resolve();
  }
}
