// What the double arithmetic shares. It works on an unpacked number:
//
//   r1:r0   the significand, whose leading one is bit 20 of r1 when it is normalised
//   r7      the fraction below that. Its lowest bit is set if anything still lower was lost.
//   r6      the biased exponent less one, which the leading one makes up for when the two are added
//   ip      the sign, in bit 31
//
// Whatever ends at `pack` has pushed r4-r7 and lr.

export const NAN_HIGH = "0x7ff80000";
/** The exponent of infinities and NaNs, as r6 holds it. */
export const SPECIAL = 2046;

export const UNPACKED = {
  // The significand is not zero, and is at most one place too long.
  pack: `
            lsrs  r2, r1, #20
            cmp   r2, #1
            beq   .normal
            bhi   .long
            bl    normalise
    .normal:
            ldr   r2, =${SPECIAL}
            cmp   r6, r2
            blo   round
            bge   packInfinity
            negs  r4, r6              ; subnormal
            movs  r6, #0
            bl    shiftFraction
    round:  mov   r2, ip
            lsrs  r2, #31
            lsls  r2, #11
            adds  r6, r2
            lsls  r6, #20
            movs  r3, #0
            mvns  r2, r3
            lsrs  r2, #1
            lsrs  r4, r0, #1
            adcs  r7, r2              ; carries above a half, and at a half if r0 is odd
            adcs  r0, r3
            adcs  r1, r6
            pop   {r4-r7, pc}
    .long:  lsls  r2, r0, #31
            lsrs  r0, #1
            lsls  r3, r1, #31
            lsrs  r1, #1
            orrs  r0, r3
            subs  r3, r7, #1
            sbcs  r7, r3              ; 1 if it was not 0
            orrs  r7, r2
            adds  r6, #1
            b     .normal

    packClass:                        ; r5 is 1 for a zero, 2 for an infinity and 3 for a NaN
            movs  r6, #0
            cmp   r5, #2
            blo   .bare
            bhi   packNaN
    packInfinity:
            ldr   r6, =${SPECIAL}
            adds  r6, #1
    .bare:  movs  r0, #0
            movs  r1, #0
            movs  r7, #0
            b     round
    packNaN:
            movs  r0, #0
            ldr   r1, =${NAN_HIGH}
            pop   {r4-r7, pc}`,

  // Shifts a significand that is not zero up to its place. Changes r5.
  normalise: `
            lsrs  r5, r1, #13
            bne   .test
            lsls  r1, #8
            lsrs  r5, r0, #24
            orrs  r1, r5
            lsls  r0, #8
            lsrs  r5, r7, #24
            orrs  r0, r5
            lsls  r7, #8
            subs  r6, #8
            b     normalise
    .bit:   adds  r7, r7
            adcs  r0, r0
            adcs  r1, r1
            subs  r6, #1
    .test:  lsrs  r5, r1, #20
            beq   .bit
            bx    lr`,

  // Shifts the significand down by r4 places. One that has a fraction enters at `shiftFraction`.
  // Changes r4 and r5.
  shiftDown: `
            movs  r7, #0
            cmp   r4, #32
            bhi   .word
    .bits:  movs  r5, r0
            rors  r5, r4
            lsrs  r0, r4
            eors  r5, r0              ; the bits that fell out, at the top
            orrs  r7, r5
            movs  r5, r1
            rors  r5, r4
            lsrs  r1, r4
            eors  r5, r1
            orrs  r0, r5
            bx    lr
    .word:  subs  r5, r7, #1
            sbcs  r7, r5
            orrs  r7, r0
            movs  r0, r1
            movs  r1, #0
            subs  r4, #32
            cmp   r4, #32
            bls   shiftFraction
            movs  r4, #32
    shiftFraction:
            cmp   r4, #32
            bhi   .word
            movs  r5, r7
            rors  r5, r4
            lsrs  r7, r4
            cmp   r5, r7
            beq   .bits
            movs  r5, #1
            orrs  r7, r5
            b     .bits`,

  // Unpacks and normalises r1:r0, but for its sign. Its class is in r7: 0, or as for `packClass`. Changes r5.
  unpack: `
            movs  r7, #0
            lsls  r1, #1
            lsrs  r1, #1
            lsrs  r6, r1, #20
            beq   .small
            subs  r6, #1
            lsls  r5, r6, #20
            subs  r1, r5
            ldr   r5, =${SPECIAL}
            cmp   r6, r5
            beq   .special
    .done:  bx    lr
    .special:
            movs  r7, #2
            lsls  r5, r1, #12
            orrs  r5, r0
            beq   .done
    .odd:   adds  r7, #1
            bx    lr
    .small: movs  r5, r0
            orrs  r5, r1
            beq   .odd
            b     normalise`,

  // Unpacks the right operand as usual, and the left to r3:r2, with its exponent in r4 and its class in r5.
  unpackBoth: `
            movs  r4, r1
            eors  r4, r3
            mov   ip, r4
    unpackMagnitudes:
            push  {r2, r3, lr}
            bl    unpack
            movs  r2, r0
            movs  r3, r1
            movs  r4, r6
            pop   {r0, r1}
            push  {r7}
            bl    unpack
            pop   {r5, pc}`,
};
