// The rest of what JavaScript and Espruino have built in, as far as machine code has it.

export function isInteger(value: number): boolean {
  return isFinite(value) && Math.trunc(value) === value;
}

/** As `E.clip`, which leaves NaN as it is. */
export function clip(value: number, min: number, max: number): number {
  return value < min ? min : value > max ? max : value;
}

export function refuseMember(owner: null | undefined, name: string): never {
  throw new TypeError(`Cannot read properties of ${String(owner)} (reading '${name}')`);
}

export function refuseCall(): never {
  throw new TypeError("this is not a function");
}

export const isMachineCode = (): boolean => true;
