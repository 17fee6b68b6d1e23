/** No "native" function may be called before this. The compiler puts board/machine/start.ts in its place. */
export function startMachineCode(): void {
  "builtin install";
}

/** Whether the function that asks is running as machine code. It is worked out as that is built. */
export function isMachineCode(): boolean {
  "builtin isMachineCode";
  return false;
}
