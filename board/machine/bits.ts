// The bits of a double, as two signed words. In machine code the compiler replaces these functions by name.
const double = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** The sign, the exponent, and the first 20 bits of the fraction. */
export function highWord(x: number): number {
  double.setFloat64(0, x);
  return double.getInt32(0);
}

export function lowWord(x: number): number {
  double.setFloat64(0, x);
  return double.getInt32(4);
}

export function fromWords(high: number, low: number): number {
  double.setInt32(0, high);
  double.setInt32(4, low);
  return double.getFloat64(0);
}
