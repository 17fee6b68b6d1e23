import { atomic, coupled } from "chipdevs";
import { Counter, Relay } from "./models.ts";

function reciprocal(value: number): number {
  if (value === 0) throw new Error("nothing to divide by");
  return 1 / value;
}
const inHandler = (m) => {
  if (m.state.count++ > 1) throw new Error("refused");
  m.holdIn("on", 10);
};
const inHelper = (m) => m.holdIn("on", reciprocal(m.state.count++ - 2) + 5);
const negative = (m) => m.holdIn("on", 1 - m.state.count++);
const missing = (m) => {
  const room = m.state.rooms[m.state.count++];
  m.state.last = room.celsius;
  m.holdIn("on", 10);
};

const failing = (internal) =>
  atomic({ state: { count: 0, last: 0, rooms: [{ celsius: 1 }] }, start: (m) => m.holdIn("on", 10), internal });

export default coupled(({ add, connect }) => {
  for (const [on, internal] of Object.entries({ helper: inHelper, handler: inHandler, missing, advance: negative })) {
    connect(add(`${on}Counter`, Counter, { on }).out, add(`${on}Relay`, Relay, { on }).in);
    add(on, failing(internal), { on });
  }
});
