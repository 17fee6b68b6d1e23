// Whether a component has a timer is known only once its handlers have been read, so the compiler makes this check.
import { UserError } from "../../runtime/errors.ts";
import { latencyOf } from "../../runtime/network/delay.ts";
import { indexOfAtom, pathOf, portPath, type Atom, type Output } from "../../runtime/network/network.ts";
import { isSensor } from "../../runtime/network/output-survey.ts";
import type { Share } from "../../runtime/network/share.ts";
import type { StatusLayout } from "../contracts/trace-map.ts";
import { compileShare } from "./share-module.ts";

/**
 * Refuses outputs that both another node and the board's own sensor or timer command, unless they say what to do.
 *
 * @param statuses Of the compiled share, if it has been compiled.
 */
export function refuseGuesses(share: Share, statuses?: readonly StatusLayout[]): void {
  const { network, outputs } = share;
  let exact: readonly StatusLayout[] | undefined;
  const hasTimer = (atom: Atom): boolean => {
    if (latencyOf(atom) !== undefined || atom.model.actuates) return false;
    const index = indexOfAtom(network, atom);
    if (statuses && !statuses[index]!.timed) return false;
    // Shared code has a timer if any of its instances needs one.
    exact ??= compileShare(share, Infinity, { copies: true }).statuses;
    return exact[index]!.timed === true;
  };
  const problems = outputs.flatMap(({ output }) => {
    if (output.isDeclared || output.remoteCommands.length === 0) return [];
    const own = output.deciders.find(isSensor) ?? output.deciders.find(hasTimer);
    return own ? [describe(output, own)] : [];
  });
  if (problems.length > 0) throw new UserError(problems.join("\n\n"));
}

function describe({ device, remoteCommands }: Output, own: Atom): string {
  const { sender } = remoteCommands[0]!;
  const place = device.model.actuates ? `the options in add("${device.name}", …)` : "its activity";
  return [
    `${pathOf(device)}: both ${portPath(sender)}, from ${sender.owner.node}, and the board's own ` +
      `${isSensor(own) ? "sensor" : "timer in"} ${pathOf(own)} reach its command, so say what it does when the link is lost.`,
    `Add one of these lines to ${place}:`,
    `  whenLost: "safe",      // it stops until the link is back`,
    `  whenLost: "continue",  // the board goes on with what it was last sent`,
  ].join("\n");
}
