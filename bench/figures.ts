/** A benchmark's results, by the key that `--json` gives them. */
export type Figures = Readonly<Record<string, number>>;
