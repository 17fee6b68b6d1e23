import { coupled, type Model } from "chipdevs";

export type Devices = Readonly<Record<string, readonly [model: Model, options: object]>>;

/** A model of these devices alone. The root has each one's ports, as `name_port`. */
export function modelOf(devices: Devices): Model {
  const ports = (side: "inputs" | "outputs") =>
    Object.entries(devices).flatMap(([name, [model]]) => model[side].map((port) => ({ device: name, ...port })));
  const declare = (side: "inputs" | "outputs") =>
    Object.fromEntries(ports(side).map(({ device, name, type }) => [`${device}_${name}`, type]));
  return coupled({ inputs: declare("inputs"), outputs: declare("outputs") }, ({ add, connect, inputs, outputs }) => {
    const added: Record<string, Record<string, never>> = {};
    for (const [name, [model, options]] of Object.entries(devices)) added[name] = add(name, model, options) as never;
    for (const { device, name } of ports("inputs")) connect(inputs[`${device}_${name}`]!, added[device]![name]!);
    for (const { device, name } of ports("outputs")) connect(added[device]![name]!, outputs[`${device}_${name}`]!);
  });
}
