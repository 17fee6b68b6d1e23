// From and to doubles, and rounding to whole numbers. A word is r0, and a double r1:r0.

import { NAN_HIGH } from "./unpacked.ts";

export const CONVERSIONS = {
  negate: `
            movs  r2, #1
            lsls  r2, #31
            eors  r1, r2
            b     canonical`,

  abs: `
            lsls  r1, #1
            lsrs  r1, #1
            b     canonical`,

  // Replaces any NaN with the usual one.
  canonical: `
            cmp   r0, #1
            movs  r2, r1
            adcs  r2, r2
            ldr   r3, =0xffe00000
            cmp   r2, r3
            bls   .done
            movs  r0, #0
            ldr   r1, =${NAN_HIGH}
    .done:  bx    lr`,

  trunc: `
            movs  r2, #0
            b     toWhole`,

  ceil: `
            mvns  r2, r1
            b     toWhole`,

  floor: `
            movs  r2, r1
    toWhole:                          ; away from zero if r2 is negative, and otherwise towards it
            lsls  r3, r1, #1
            lsrs  r3, #21
            mov   ip, r2
            ldr   r2, =1075
            subs  r2, r3              ; the bits of the fraction
            ble   canonical
            push  {r4, lr}
            mov   r4, ip
            cmp   r2, #52
            bgt   .small
            movs  r3, #1
            lsls  r3, r2
            subs  r2, #32
            movs  r4, #1
            lsls  r4, r2
            movs  r2, #0
            subs  r3, #1
            sbcs  r4, r2              ; r4:r3 is their mask
            add   r2, ip
            cmp   r2, #0
            bge   .cut
            adds  r0, r3
            adcs  r1, r4
    .cut:   bics  r0, r3
            bics  r1, r4
    .done:  pop   {r4, pc}
    .small: lsls  r2, r1, #1
            lsrs  r1, #31
            lsls  r1, #31
            orrs  r0, r2
            beq   .done
            movs  r0, #0
            asrs  r4, #31
            lsls  r4, #22
            lsrs  r4, #2              ; the high word of 1, or 0
            orrs  r1, r4
            pop   {r4, pc}`,

  fromUint32: `
            movs  r2, #0
            b     fromMagnitude`,

  fromInt32: `
            asrs  r2, r0, #31
            eors  r0, r2
            subs  r0, r2
            lsls  r2, #11             ; the sign, above the exponent
    fromMagnitude:
            movs  r1, r0
            beq   .done
            ldr   r1, =1054
            adds  r2, r1
            lsrs  r1, r0, #16
            bne   .byte
            lsls  r0, #16
            subs  r2, #16
    .byte:  lsrs  r1, r0, #24
            bne   .nibble
            lsls  r0, #8
            subs  r2, #8
    .nibble:
            lsrs  r1, r0, #28
            bne   .bit
            lsls  r0, #4
            subs  r2, #4
    .bit:   subs  r2, #1
            lsls  r0, #1
            blo   .bit                ; until the leading one falls out
            adds  r2, #1
            lsls  r2, #20
            lsrs  r1, r0, #12
            orrs  r1, r2
            lsls  r0, #20
    .done:  bx    lr`,

  toInt32: `
            push  {r4, lr}
            asrs  r4, r1, #31
            lsls  r3, r1, #1
            lsrs  r3, #21
            ldr   r2, =1075
            subs  r2, r3              ; how far to shift the significand down
            movs  r3, r2
            adds  r3, #31
            cmp   r3, #83
            bhi   .zero
            lsls  r1, #12
            adds  r1, #1
            movs  r3, #12
            rors  r1, r3              ; with its leading one
            movs  r3, #32
            subs  r3, r2
            bmi   .high
            lsls  r1, r3
            negs  r3, r2
            ble   .down
            lsls  r0, r3
            b     .sign
    .high:  negs  r3, r3
            lsrs  r1, r3
    .down:  lsrs  r0, r2
            orrs  r0, r1
    .sign:  eors  r0, r4
            subs  r0, r4
            pop   {r4, pc}
    .zero:  movs  r0, #0
            pop   {r4, pc}`,

  fromFloat32: `
            push  {r4-r7, lr}
            mov   ip, r0
            movs  r5, #1
            lsls  r1, r0, #1
            beq   packClass
            lsrs  r6, r1, #24
            lsls  r0, #29
            lsls  r1, #8
            lsrs  r1, #12
            cmp   r6, #255
            beq   .special
            cmp   r6, #0
            beq   .small
            subs  r6, #1
            lsls  r5, #20
            orrs  r1, r5
    .small: ldr   r2, =896
            adds  r6, r2
            movs  r7, #0
            b     pack
    .special:
            orrs  r0, r1
            beq   packInfinity
            b     packNaN`,

  toFloat32: `
            push  {r4-r7, lr}
            lsrs  r3, r1, #31
            lsls  r3, #8
            bl    unpack
            cmp   r7, #3
            beq   .nan
            movs  r4, #29
            ldr   r2, =896
            subs  r6, r2
            bge   .normal
            subs  r4, r6
            movs  r6, #0
    .normal:
            cmp   r6, #254
            blt   .round
            movs  r6, #255
            movs  r0, #0
            movs  r1, #0
    .round: bl    shiftDown
            adds  r6, r3
            lsls  r6, #23
            ldr   r2, =0x7fffffff
            lsrs  r4, r0, #1
            adcs  r7, r2
            adcs  r0, r6
            pop   {r4-r7, pc}
    .nan:   ldr   r0, =0x7fc00000
            pop   {r4-r7, pc}`,
};
