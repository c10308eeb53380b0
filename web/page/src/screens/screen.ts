/** What the page shows at one time. */
export interface Screen {
  readonly title: string;
  readonly nodes: readonly HTMLElement[];
  /** One that draws on the stage has this. The time is in milliseconds. */
  frame?: (now: number) => void;
  close(): void;
}
