const UNITS: Readonly<Record<string, number>> = { kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 };

/** Reads a size such as `500MB` or `1.5GiB`, as bytes. Anything else gives undefined. */
export function parseSize(text: string): number | undefined {
  const [, amount, unit] = /^(\d+\.?\d*|\.\d+)\s*([kmg]i?b)$/.exec(text.trim().toLowerCase()) ?? [];
  return unit === undefined ? undefined : Number(amount) * UNITS[unit]!;
}
