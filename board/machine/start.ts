// The script that brings machine code to life.

declare const process: { readonly env: { readonly EXPTR: number } };

declare global {
  interface EspruinoUtilities {
    /** It is 0 for an array that is not in one piece. */
    getAddressOf(value: ArrayBufferView, ofContents: true): number;
    nativeCall(address: number, signature: string): (...given: unknown[]) => unknown;
  }
}

/** Words in each of the stubs that the block begins with. */
export const STUB_WORDS = 4;
const STUB_BYTES = STUB_WORDS * 4;
/** `ldr r3, [pc, #4]; mov ip, r3` and `ldr r3, [pc, #4]; bx ip`, after which come the two addresses. */
const LOAD_ENTRY = 0x469c4b01;
const LOAD_DATA_AND_JUMP = 0x47604b01;
const THUMB = 1;
const ENTRY_SIGNATURE = "JsVar(JsVar,JsVar,JsVar)";

/** Each build gives it the size that it needs. Its data starts at this byte, after the stubs. */
export const block = new Uint32Array(0);
export const DATA_START = 0;

/** A function of Espruino has no context of its own, so each entry has a stub that tells it where its data is. */
export function entryAt(stub: number, offset: number, signature?: string): (...given: unknown[]) => unknown {
  const address = E.getAddressOf(block, true);
  block.set(
    [LOAD_ENTRY, LOAD_DATA_AND_JUMP, chipdevs.machine + offset + THUMB, address + DATA_START],
    stub * STUB_WORDS,
  );
  return E.nativeCall(address + stub * STUB_BYTES + THUMB, signature ?? ENTRY_SIGNATURE);
}

export function install(offset: number, handles: readonly unknown[]): void {
  "rare";
  if (!E.getAddressOf(block, true)) throw new Error("out of memory");
  entryAt(0, offset, "void(int,JsVar)")(process.env.EXPTR, handles);
}
