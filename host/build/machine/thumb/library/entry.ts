// The way in from C, and the ways out.
//
// Compiled code keeps the block's address in r7, and some other addresses in high registers. The catcher, r11, is the
// stack pointer as it was at the innermost call that has a handler. Every routine that can throw pushes lr first, so
// that call's return address is the word below.

export const CATCHER = 11;

/** What `enter` and the entry before it push. */
export const ENTRY_FRAME = 40;

/** Comes just before an entry's routine, to which lr then points. */
export const entryStub = (isSetup: boolean): string => `
            push  {r4-r7, lr}
            ${isSetup ? "bl    initialise" : ""}
            bl    enter`;

/**
 * `anchors` sets the high registers, and may change r4. `innermost` is the place in the block that holds the stack
 * pointer of the latest entry.
 */
export const enter = (anchors: string, innermost: number): string => `
            movs  r7, r3
            mov   r3, r8
            mov   r4, r9
            mov   r5, r10
            mov   r6, r11
            push  {r3-r6}
            ldr   r4, =${innermost}
            ldr   r5, [r7, r4]
            push  {r5}
            mov   r11, sp
            mov   r5, sp
            str   r5, [r7, r4]
            ${anchors}
            mov   r4, lr
            blx   r4
            b     .leave
            mov   r11, sp             ; a throw lands here
            bl    uncaught
            movs  r0, #0              ; skipped if that throws too
    abandon:
            movs  r0, #0
    .leave: ldr   r4, =${innermost}
            ldr   r5, [r7, r4]
            mov   sp, r5
            pop   {r1-r3, r5, r6}
            str   r1, [r7, r4]
            mov   r8, r2
            mov   r9, r3
            mov   r10, r5
            mov   r11, r6
            pop   {r4-r7, pc}
    throw:  mov   r0, r11
            subs  r1, r0, #4
            ldr   r1, [r1, #0]
            mov   sp, r0
            adds  r1, #2
            bx    r1`;
