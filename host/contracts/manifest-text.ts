// How a manifest's JSON is compressed. Boards keep the result for years, so nothing here may ever change.
import { deflateRawSync, inflateRawSync } from "node:zlib";

/** Text that most manifests have, which DEFLATE refers to as if it came just before. */
const DICTIONARY = Buffer.from(
  [
    '{"kind":"text","length":{"kind":"array","item":"latency":"expires":"peer":"isControl":true,"isJoint":true,',
    '"link":"restore":"transport":"wifi","window":1024,"form":"script"},"timeout","start","dwelling","waiting",',
    '"watching"],"celsius","level","value","reading","cause","wait"],"energised","wanted","cause"],',
    '"inputs":{"on":1,"trip":2}},{"kind":"record","fields":{"min":{"node":"","sends":[{"name":"","outputs":[""],',
    '"type":{"kind":"float","bits":64},"sending":"queued"},{"name":"switched","outputs":["type":{"kind":"bool"},',
    '"sending":"kept","rest":false},"sending":"latest"},{"name":"safeguard.holds","outputs":[],',
    '"type":{"kind":"integer","bits":8,"min":0,"max":255},"sending":"kept","isHidden":true}],',
    '"takes":[{"name":"setpoint","type":{"kind":"float","bits":64,"range":[0,"keep":"level","lane":0,"to":["',
    'keep":"latest","repeats":true}],"outputs":[{"holds":"path":"peers":["host"],"needs":["]}],"code":"",',
    '"settings":{"transport":"serial","window":128,"startDelay":0,"roughTrigonometry":false,"roughClock":false,',
    '"form":"machine"},"atoms":["sensed","driven","health(failure)","safeguard"],"trace":{"types":[',
    '{"kind":"float","bits":64},{"kind":"bool"},{"kind":"enum","members":["error","timeout","disconnected",',
    '"checksum","range","unready"]},"atoms":[{"timed":true,"fields":["inputs":{}},null,',
    '{"phases":["passive","passive"],"fields":["inputs":{"in":0}},null,null],"taps":[["inlet","],["port",',
    '"failure",2,"trip"],["result","],["failure","],["outlet","],["start","health(failure).well",1],',
    '["port","safeguard.passed",1],["port","safeguard.trip",2],["outlet","',
  ].join(""),
);

/** Stands for the same start as the last path had, so that parts of a model which are alike read alike. JSON has none. */
const SAME_START = "\x01";
const PATH_STARTS = new RegExp(`(?<=")(?:\\w+\\.|${SAME_START})`, "g");

export function compress(json: string): Buffer {
  let last: string | undefined;
  const marked = json.replace(PATH_STARTS, (start) => (start === last ? SAME_START : (last = start)));
  return deflateRawSync(marked, { level: 9, dictionary: DICTIONARY });
}

/** It also reads plain DEFLATE, and throws if the JSON would have more than `longest` characters. */
export function expand(bytes: Buffer, longest: number): string {
  const marked = inflateRawSync(bytes, { dictionary: DICTIONARY, maxOutputLength: longest }).toString();
  let [last, length] = ["", marked.length];
  return marked.replace(PATH_STARTS, (start) => {
    if (start !== SAME_START) return (last = start);
    if ((length += last.length - 1) > longest) throw new RangeError("it is too long");
    return last;
  });
}
