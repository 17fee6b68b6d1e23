export { analogInput, AnalogSensor } from "./analog.ts";
export { digitalEdges, DigitalInput, digitalOutput, DigitalOutput } from "./digital.ts";
