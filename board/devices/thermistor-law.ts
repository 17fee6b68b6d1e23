export const ZERO_CELSIUS = 273.15;
/** In kelvin, where a thermistor has its nominal resistance. */
export const NOMINAL_TEMPERATURE = ZERO_CELSIUS + 25;

/** The beta equation. `ratio` is the resistance over the nominal one. */
export function celsiusAt(ratio: number, beta: number): number {
  return 1 / (1 / NOMINAL_TEMPERATURE + Math.log(ratio) / beta) - ZERO_CELSIUS;
}
