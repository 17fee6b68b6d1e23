// Espruino writes a fraction with 11 digits, some of them wrong, and reads one to within a few bits.

const LIMB = 10_000_000;
/** Every decimal of 15 digits has a double of its own. */
const SAFE_DIGITS = 1e15;

/** A positive double as `whole * 2 ** exponent`. */
interface Binary {
  readonly whole: number;
  readonly exponent: number;
}

function binaryOf(x: number): Binary {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, x);
  const high = view.getUint32(0);
  const biased = high >>> 20;
  return {
    whole: ((high & 0xfffff) + (biased ? 0x100000 : 0)) * 0x100000000 + view.getUint32(4),
    exponent: (biased || 1) - 1075,
  };
}

/** How many of `exactDigits` follow the point. */
function decimalsOf({ exponent }: Binary): number {
  return Math.max(2 - exponent, 0);
}

/** Every digit of the double, moved by so many quarters of its last bit. */
function exactDigits({ whole, exponent }: Binary, quarters: number): string {
  const limbs: number[] = [];
  function multiply(factor: number, carry: number): void {
    for (let index = 0; index < limbs.length || carry; index++) {
      const product = (limbs[index] ?? 0) * factor + carry;
      carry = Math.floor(product / LIMB);
      limbs[index] = product - carry * LIMB;
    }
  }
  multiply(1, whole);
  multiply(4, quarters);
  for (let left = Math.abs(exponent - 2); left > 0; left -= 9)
    multiply(Math.pow(exponent > 2 ? 2 : 5, Math.min(left, 9)), 0);
  return limbs.reverse().reduce((digits, limb) => digits + String(limb).padStart(7, "0"), "0");
}

/** Adds one to digits that begin with a zero. */
function increment(digits: string): string {
  let last = digits.length - 1;
  while (digits[last] === "9") last--;
  return (digits.slice(0, last) + String(Number(digits[last]) + 1)).padEnd(digits.length, "0");
}

/** The fewest digits that are nearer to this double than to any other, as many in all as `exactDigits` has. */
function shortestDigits(binary: Binary): string {
  const high = exactDigits(binary, 2);
  const size = high.length;
  const exact = exactDigits(binary, 0).padStart(size, "0");
  const isPowerOfTwo = binary.whole === 0x10000000000000 && binary.exponent > -1074;
  const low = exactDigits(binary, isPowerOfTwo ? -1 : -2).padStart(size, "0");
  const winsTies = binary.whole % 2 === 0;
  for (let length = 1; ; length++) {
    const kept = exact.slice(0, length);
    const down = kept.padEnd(size, "0");
    const up = increment(kept).padEnd(size, "0");
    const fitsDown = down > low || (winsTies && down === low);
    const fitsUp = up < high || (winsTies && up === high);
    const half = `${kept}5`.padEnd(size, "0");
    const isNearerUp = exact > half || (exact === half && Number(kept[length - 1]) % 2 === 1);
    if (fitsUp && (isNearerUp || !fitsDown)) return up;
    if (fitsDown) return down;
  }
}

/** Lays out digits, of which `decimals` follow the point, as JavaScript does. */
function layOut(digits: string, decimals: number): string {
  let start = 0;
  let end = digits.length;
  while (digits[start] === "0") start++;
  while (digits[end - 1] === "0") end--;
  const point = digits.length - decimals - start;
  digits = digits.slice(start, end);
  if (point > 21 || point < -5) return `${withPoint(digits, 1)}e${point > 0 ? "+" : ""}${point - 1}`;
  return point > 0 ? withPoint(digits.padEnd(point, "0"), point) : `0.${"0".repeat(-point)}${digits}`;
}

function withPoint(digits: string, point: number): string {
  return digits.length > point ? `${digits.slice(0, point)}.${digits.slice(point)}` : digits;
}

export function numberText(x: number): string {
  const size = Math.abs(x);
  if (!isFinite(x) || (size < SAFE_DIGITS && size % 1 === 0)) return String(x);
  const sign = x < 0 ? "-" : "";
  // A reading such as 21.5 needs no long arithmetic.
  for (let decimals = 1, scale = 10; decimals < 9 && size * scale < SAFE_DIGITS; decimals++, scale *= 10) {
    const scaled = Math.floor(size * scale + 0.5);
    if (scaled / scale === size) return sign + layOut(String(scaled), decimals);
  }
  const binary = binaryOf(size);
  return sign + layOut(shortestDigits(binary), decimalsOf(binary));
}

export function toFixed(x: number, decimals = 0): string {
  const size = Math.abs(x);
  if (!(size < 1e21)) return numberText(x);
  const scaled = size * Math.pow(10, decimals);
  let digits = String(Math.floor(scaled + 0.5));
  // Near a half, the rounding of the product could decide.
  if (decimals > 9 || scaled > 1e9 || Math.abs((scaled % 1) - 0.5) < 1e-6) {
    const binary = binaryOf(size);
    const exact = size ? exactDigits(binary, 0).padStart(decimalsOf(binary) + 2, "0") : "00";
    const length = exact.length - (size ? decimalsOf(binary) : 0) + decimals;
    digits = exact.padEnd(length, "0").slice(0, length);
    if (exact.charAt(length) >= "5") digits = increment(digits);
    while (digits[0] === "0") digits = digits.slice(1);
  }
  digits = digits.padStart(decimals + 1, "0");
  return (x < 0 ? "-" : "") + withPoint(digits, digits.length - decimals);
}

/** Exact for up to 15 digits with an exponent within 22, and otherwise good to the last few bits. */
function scanDecimal(text: string, mustEnd: boolean): number {
  let at = 0;
  let digits = 0;
  let whole = 0;
  function readSign(): number {
    return text[at] === "-" || text[at] === "+" ? (text[at++] === "-" ? -1 : 1) : 1;
  }
  function readDigits(): number {
    const start = at;
    for (; text.charAt(at) >= "0" && text.charAt(at) <= "9"; at++) whole = whole * 10 + Number(text[at]);
    digits += at - start;
    return at - start;
  }

  const sign = readSign();
  if (mustEnd ? text.slice(at) === "Infinity" : text.startsWith("Infinity", at)) return sign * Infinity;
  readDigits();
  let exponent = text[at] === "." && ++at ? -readDigits() : 0;
  if (!digits) return NaN;
  const mantissa = whole / sign;
  if (text[at] === "e" || text[at] === "E") {
    at++;
    whole = 0;
    const direction = readSign();
    if (!readDigits() && mustEnd) return NaN;
    exponent += direction * whole;
  }
  if (mustEnd && at < text.length) return NaN;
  let scale = 1;
  for (let left = Math.min(Math.abs(exponent), 400); left > 0; left--) scale *= 10;
  return exponent < 0 ? mantissa / scale : mantissa && mantissa * scale;
}

export function parseDecimal(value: unknown): number {
  return typeof value === "number" ? value : scanDecimal(String(value).trim(), false);
}

export function toNumber(value: unknown): number {
  if (typeof value !== "string") return Number(value);
  const text = value.trim();
  const isPrefixed = text.length > 2 && text[0] === "0" && "xXbBoO".includes(text.charAt(1));
  return !text || isPrefixed ? Number(text) : scanDecimal(text, true);
}
