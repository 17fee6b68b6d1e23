import { UserError } from "../../../runtime/errors.ts";
import type { PortEvent } from "../../../runtime/kernel/simulation.ts";
import type { Model } from "../../../runtime/model/coupled.ts";
import { flatten } from "../../../runtime/network/flatten.ts";
import { toTicks } from "../../../runtime/time.ts";
import { playedSource, Player } from "./player.ts";
import { PlayableSimulation, type Cue } from "./playable-simulation.ts";
import type { Source } from "../../contracts/source.ts";
import { checkInput, checkSensor, describeNetwork } from "../../contracts/structure.ts";

interface SimulationOptions {
  /** Root inputs and tunables, which arrive as they do in a `Simulation`. */
  readonly inputs?: readonly PortEvent[];
  /** Where playback ends. */
  readonly until?: number;
  /** The UTC at time 0, as a kernel takes it. */
  readonly date?: number | undefined;
}

export function simulationSource(
  model: Model,
  { inputs = [], until = Infinity, date }: SimulationOptions = {},
): Source {
  const structure = describeNetwork(flatten(model), { settable: () => true });
  const cues = inputs.map(({ time, port, value }): Cue => {
    const checked = checkInput(structure, port, value);
    return { kind: "input", scripted: true, time: toTicks(time), path: port, value: checked };
  });
  // Each pass builds the model again, because its handlers may have changed objects that they captured.
  const player = new Player((emit) => new PlayableSimulation(flatten(model), cues, emit, date), toTicks(until));

  function cue(kind: Cue["kind"], path: string, value: unknown): void {
    player.catchUp();
    const added = { kind, scripted: false, time: player.position, path, value };
    cues.push(added);
    player.playable.cues.add(added);
    player.catchUp();
  }

  return playedSource(player, {
    kind: "simulation",
    structure,
    inject: (input, value) => cue("input", input, checkInput(structure, input, value)),
    sense: (path, value) => cue("sensor", path, checkSensor(structure, path, value)),
    restart() {
      throw new UserError("a simulation has no board to restart; go back to 0 instead");
    },
  });
}
