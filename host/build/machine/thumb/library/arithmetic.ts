// IEEE double arithmetic, rounded to nearest even. The operands are r1:r0 and r3:r2, and the result is r1:r0.

import { SPECIAL } from "./unpacked.ts";

export const ARITHMETIC = {
  subtract: `
            push  {r4-r7, lr}
            movs  r4, #1
            lsls  r4, #31
            eors  r3, r4
            b     addPushed`,

  add: `
            push  {r4-r7, lr}
    addPushed:
            lsls  r4, r1, #1
            lsls  r6, r3, #1
            cmp   r2, r0
            sbcs  r6, r4
            bhs   .ordered
            movs  r4, r0
            movs  r0, r2
            movs  r2, r4
            movs  r4, r1
            movs  r1, r3
            movs  r3, r4
    .ordered:                         ; r3:r2 has the greater magnitude
            asrs  r4, r3, #31
            lsrs  r5, r1, #31
            eors  r4, r5
            mov   ip, r4              ; its sign, and in bit 0 whether the signs differ
            lsls  r1, #1
            lsrs  r1, #1
            lsrs  r4, r1, #20
            beq   .greater
            subs  r4, #1
            lsls  r5, r4, #20
            subs  r1, r5
    .greater:
            lsls  r3, #1
            lsrs  r3, #1
            lsrs  r6, r3, #20
            beq   .align
            subs  r6, #1
            lsls  r5, r6, #20
            subs  r3, r5
    .align: ldr   r5, =${SPECIAL}
            subs  r4, r6, r4
            cmp   r6, r5
            beq   .special
            bl    shiftDown
            mov   r5, ip
            lsrs  r5, #1
            bhs   .differ
            adds  r0, r2
            adcs  r1, r3
            bne   pack
            cmp   r0, #0
            bne   pack
            b     round               ; two zeros of one sign
    .differ:
            negs  r7, r7
            sbcs  r2, r0
            sbcs  r3, r1
            movs  r0, r2
            movs  r1, r3
            orrs  r2, r3
            orrs  r2, r7
            bne   pack
            pop   {r4-r7, pc}
    .special:
            lsls  r3, #12
            orrs  r3, r2
            bne   packNaN
            mov   r5, ip
            lsrs  r5, #1
            blo   packInfinity
            cmp   r4, #0
            bne   packInfinity
            b     packNaN`,

  multiply: `
            push  {r4-r7, lr}
            bl    unpackBoth
            orrs  r5, r7              ; a zero and an infinity make a NaN
            bne   packClass
            ldr   r5, =1021
            adds  r6, r4
            subs  r6, r5
            lsls  r1, #11             ; so that the top half of the product is the significand
            lsrs  r4, r0, #21
            orrs  r1, r4
            lsls  r0, #11
            push  {r0-r3, r6}
            movs  r1, r2
            bl    .wide               ; low by low
            subs  r6, r0, #1
            sbcs  r0, r6
            movs  r6, r0
            movs  r7, r1
            pop   {r0}
            ldr   r1, [sp, #8]
            bl    .wide               ; low by high
            movs  r5, #0
            adds  r7, r0
            adcs  r5, r1
            pop   {r0, r1}
            push  {r0}
            bl    .wide               ; high by low
            adds  r7, r0
            adcs  r5, r1
            orrs  r7, r6
            movs  r6, #0
            adcs  r6, r6
            pop   {r0, r1}
            bl    .wide               ; high by high
            adds  r0, r5
            adcs  r1, r6
            pop   {r6}
            b     pack
    .wide:  uxth  r2, r0              ; r1:r0 = r0 * r1
            lsrs  r0, #16
            uxth  r3, r1
            lsrs  r1, #16
            movs  r4, r2
            muls  r4, r3
            muls  r3, r0
            muls  r2, r1
            muls  r1, r0
            lsls  r0, r2, #16
            lsrs  r2, #16
            adds  r4, r0
            adcs  r1, r2
            lsls  r0, r3, #16
            lsrs  r3, #16
            adds  r0, r4
            adcs  r1, r3
            bx    lr`,

  divide: `
            push  {r4-r7, lr}
            bl    unpackBoth
            lsrs  r7, #1              ; the class of the divisor's reciprocal: its bits exchanged
            blo   .class
            adds  r7, #2
    .class: orrs  r5, r7
            bne   packClass
            ldr   r5, =1021
            subs  r6, r4, r6
            adds  r6, r5
            adds  r6, #1
            adds  r0, r0
            adcs  r1, r1
            movs  r7, #1
            lsls  r7, #11
            bl    .bits               ; 21 bits
            movs  r5, r7
            movs  r7, #1
            bl    .bits               ; 32 more
            movs  r4, r7
            movs  r7, #1
            lsls  r7, #30
            bl    .bits               ; and 2 of the fraction
            lsls  r7, #30
            orrs  r2, r3
            subs  r3, r2, #1
            sbcs  r2, r3
            orrs  r7, r2
            movs  r0, r4
            movs  r1, r5
            b     pack
    .bits:  adds  r2, r2              ; shifts the quotient into r7, until the one that is there falls out
            adcs  r3, r3
            cmp   r3, r1
            blo   .next
            subs  r2, r0
            sbcs  r3, r1
            blo   .restore
    .next:  adcs  r7, r7
            blo   .bits
            bx    lr
    .restore:
            adds  r2, r0
            adcs  r3, r1
            adds  r2, #0              ; clears the carry
            b     .next`,

  remainder: `
            push  {r4-r7, lr}
            mov   ip, r1
            bl    unpackMagnitudes
            lsrs  r7, #1
            bhs   packNaN             ; by a zero or a NaN
            cmp   r5, #1
            bhi   packNaN
            beq   packClass
            subs  r4, r6
            bge   .step
            adds  r6, r4              ; the dividend is the smaller
            b     .done
    .next:  adds  r2, r2
            adcs  r3, r3
    .step:  subs  r2, r0
            sbcs  r3, r1
            bhs   .count
            adds  r2, r0
            adcs  r3, r1
    .count: subs  r4, #1
            bge   .next
    .done:  movs  r0, r2
            movs  r1, r3
            movs  r7, #0
            movs  r5, #1
            orrs  r2, r3
            beq   packClass
            b     pack`,

  sqrt: `
            push  {r4-r7, lr}
            mov   ip, r1
            movs  r4, r1
            bl    unpack
            movs  r5, r7
            cmp   r7, #1
            beq   packClass
            cmp   r4, #0
            blt   packNaN
            cmp   r7, #0
            bne   packClass
            ldr   r2, =1022
            adds  r6, r2
            asrs  r6, #1
            blo   .even
            adds  r0, r0
            adcs  r1, r1
    .even:  lsls  r1, #10
            lsrs  r2, r0, #22
            orrs  r1, r2
            lsls  r0, #10
            movs  r2, #0              ; r3:r2 is what remains
            movs  r3, #0
            movs  r4, #1              ; r5:r4 is four times the root, and one
            movs  r7, #54
    .next:  adds  r0, r0
            adcs  r1, r1
            adcs  r2, r2
            adcs  r3, r3
            adds  r0, r0
            adcs  r1, r1
            adcs  r2, r2
            adcs  r3, r3
            subs  r2, r4
            sbcs  r3, r5
            bhs   .one
            adds  r2, r4
            adcs  r3, r5
            subs  r4, #2
    .one:   adds  r4, #2
            adds  r4, r4
            adcs  r5, r5
            subs  r4, #1
            subs  r7, #1
            bne   .next
            lsls  r7, r4, #29         ; no root is half way, so the final one can stand for the rest
            lsrs  r0, r4, #3
            lsls  r1, r5, #29
            orrs  r0, r1
            lsrs  r1, r5, #3
            b     round`,

  // Changes no register. The flags are those of `cmp`, or for a NaN, C and V without N or Z.
  compare: `
            push  {r4, r5, lr}
            ldr   r5, =0xffe00000
            cmp   r0, #1
            movs  r4, r1
            adcs  r4, r4              ; twice the magnitude's high word, and one if its low word is not 0
            cmp   r4, r5
            bhi   .unordered
            cmp   r2, #1
            movs  r4, r3
            adcs  r4, r4
            cmp   r4, r5
            bhi   .unordered
            movs  r4, r1
            orrs  r4, r3
            bmi   .negative
            cmp   r1, r3
            bne   .done
            cmp   r0, r2
    .low:   beq   .done
    .order: sbcs  r4, r4              ; from an unsigned order to one that is signed as well
            adds  r4, #2
            lsls  r4, #1
            cmp   r4, #3
    .done:  pop   {r4, r5, pc}
    .negative:
            lsls  r4, #1
            orrs  r4, r0
            orrs  r4, r2
            beq   .zeros
            cmp   r3, r1
            bne   .order
            cmp   r2, r0
            b     .low
    .unordered:
            lsls  r4, r5, #10
            cmp   r4, #1
            pop   {r4, r5, pc}
    .zeros: cmp   r4, #0
            pop   {r4, r5, pc}`,

  // Divides r0 by r1, and gives the quotient in r0 and the remainder in r1.
  divideWords: `
            movs  r2, r1
            movs  r1, r0
            movs  r0, #0
            movs  r3, #0
    .up:    adds  r3, #1
            lsls  r2, #1
            cmp   r2, r1
            bls   .up
    .down:  lsrs  r2, #1
            cmp   r1, r2
            blo   .next
            subs  r1, r2
    .next:  adcs  r0, r0
            subs  r3, #1
            bne   .down
            bx    lr`,
};
