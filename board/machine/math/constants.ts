// A head has bits to spare, so that its product with a small integer is exact. A tail is what the head leaves out.
export const LN2_HEAD = 0.6931471803691238;
export const LN2_TAIL = 1.9082149292705877e-10;
export const LOG2_E = 1.4426950408889634;

// A rest is what the nearest double leaves out.
export const PI = 3.141592653589793;
export const PI_REST = 1.2246467991473532e-16;
export const HALF_PI = 1.5707963267948966;
export const HALF_PI_REST = 6.123233995736766e-17;
export const QUARTER_PI = 0.7853981633974483;
export const QUARTER_PI_REST = 3.061616997868383e-17;
