/** A benchmark's results, by the key that `--json` gives them. */
export type Figures = Readonly<Record<string, number>>;

export type Target = { readonly atMost: number } | { readonly atLeast: number };

/** What a suite's figures should be, by their keys. */
export type Targets = Readonly<Record<string, Target>>;

export function judge(figure: number, target: Target): string {
  const [wanted, isMet] =
    "atMost" in target
      ? [`at most ${target.atMost}`, figure <= target.atMost]
      : [`at least ${target.atLeast}`, figure >= target.atLeast];
  return `${wanted}: ${isMet ? "met" : "missed"}`;
}
