import { Command } from "commander";

export const portsCommand = new Command("ports")
  .description("List this computer's serial ports, likely boards first. None is opened.")
  .option("--bluetooth", "scan for Bluetooth boards instead")
  .option("--json", "print one JSON object for each port")
  .addHelpText("after", "\nExample:\n  chipdevs ports")
  .action(async (options: { json?: boolean; bluetooth?: boolean }) => {
    const { describePorts, listPorts } = await import("../boards/transport/serial.ts");
    const ports = await (options.bluetooth
      ? (await import("../boards/transport/bluetooth.ts")).listBluetooth()
      : listPorts());
    if (options.json) for (const port of ports) console.log(JSON.stringify(port));
    else if (options.bluetooth && ports.length === 0)
      console.log("No board is in range. One that is connected does not show.");
    else console.log(describePorts(ports));
  });
