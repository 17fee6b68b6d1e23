/** Makes and tests the check of each frame, which guards against accidents. */
export interface Seal {
  readonly sign: (body: string) => string | number;
  readonly verify: (check: string, body: string) => boolean;
}
