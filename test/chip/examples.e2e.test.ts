// Each example as machine code on Espruino's unmodified firmware, in emulated time.
import { join } from "node:path";
import { expect, test } from "vitest";
import { rp2040 } from "../../board/profiles/rp2040.ts";
import { startSimulatedBoard } from "../../host/boards/virtual/simulated-board.ts";
import { buildShare } from "../../host/build/firmware.ts";
import { loadModel } from "../../host/load/load-model.ts";
import { ViewModel } from "../../host/observe/console/view/view-model.ts";
import { Recorder } from "../../host/observe/recording/recorder.ts";
import { liveSource } from "../../host/observe/tracing/index.ts";
import { flatten } from "../../runtime/network/flatten.ts";
import { isTask, pathOf } from "../../runtime/network/network.ts";
import { partition } from "../../runtime/network/partition.ts";
import { newFile, replay } from "../recording/support.ts";
import { TestClock } from "../support/simulated/clock.ts";
import { exampleForChip, startHost } from "./support.ts";

const EXAMPLES = ["greenhouse", "tank", "motor", "weather-station", "four-stroke", "boiling-water"];
const SECONDS = 4;

test.for(EXAMPLES)(
  "%s runs on the chip with a console open, and its recording replays exactly",
  { tags: "espruino-rp2040", timeout: 300_000 },
  async (name, context) => {
    const model = await loadModel(join(exampleForChip(context, name), "model.ts"));
    const parts = partition(flatten(model));
    const firmware = await buildShare(parts, [...parts.boards.keys()][0], { profile: rp2040, startDelay: 60_000 });
    const clock = new TestClock();
    const board = await startSimulatedBoard(clock, { interpreter: "rp2040", program: firmware });
    context.onTestFinished(board.close);
    const [file, warnings] = [newFile(), []];
    let view, recorder;
    const host = await startHost(model, firmware, board, clock, (starting) => {
      view = new ViewModel(liveSource(starting), name);
      recorder = new Recorder(starting, {
        file,
        model: { file: "model.ts", hash: "" },
        warn: (it) => warnings.push(it),
      });
    });

    const paths = firmware.network.atoms
      .filter((atom) => !isTask(atom) && !atom.hidden)
      .map(pathOf)
      .slice(0, 3);
    let frame;
    for (let tenth = 0; tenth < SECONDS * 10; tenth++) {
      frame = view.frame({ paths, signals: [], span: 10_000 });
      await clock.pass(0.1);
    }
    expect(frame.nodes).toContainEqual(expect.objectContaining({ name: firmware.node, link: "up", fault: undefined }));
    expect(frame.components.filter(({ phase }) => phase !== undefined).map(({ path }) => path)).toEqual(paths);

    await clock.await(host.stop());
    await recorder.close();
    view.close();
    expect([warnings, firmware.layout.scripted]).toEqual([[], []]);
    const { verdict, said } = replay(file, model);
    expect(verdict).toBe("matches");
    expect(said).toMatch(new RegExp(`${firmware.node}: \\d+ inputs replayed and \\d\\d+ outputs matched`));
  },
);
