import { expect, test } from "vitest";
import { activity, atomic, bag, coupled, f64 } from "chipdevs";
import { runGenerated, runOnCore, runOnKernel } from "../support/compiled.ts";

const ticking = (parts) =>
  atomic({
    outputs: { out: bag(f64, 9) },
    state: { n: 1, list: [1, 2] },
    start: (m) => m.holdIn("t", 1),
    internal(m) {
      m.state.n++;
      m.holdIn("t", 1);
    },
    ...parts,
  });

enum Mode {
  A,
  B,
}
const scaler = {
  gain: 2,
  scale(x) {
    return x * this.gain;
  },
};
const table = Object.freeze([1, 2, 3]);
const increment = (s) => ++s.n;
const first = (a, b) => (b ? a : 0);
const twice = (x) => x + x;
const plusFive = (a, b = 5) => a + b;
const rest = (...a) => a.length;
const forward = (m, v) => {
  m.outputs.out.send(v);
};
function withDefault(m, v = 7, ...more) {
  m.outputs.out.send(v + more.length);
}
const sendNext = (m, v) => {
  v = v + 1;
  m.outputs.out.send(v);
};
const nothing = undefined;
class Base {
  k = 3;
  get doubled() {
    return this.k * 2;
  }
  static make() {
    return new Base();
  }
}

const addAfter = (a, f) => f() + a;
const kindsOf = (...all) => {
  let objects = 0;
  for (const item of all) if (typeof item === "object") objects++;
  return all.length * 10 + objects;
};
const strict = new (class {
  get value() {
    throw new Error("no value");
  }
})();

/* eslint-disable no-var -- that is the style */
function sendIfLarge(m, size) {
  if (size > 1) var large = size;
  m.outputs.out.send(large ?? -1);
}
function withDeadVar(x) {
  if (nothing) var never = 1;
  return never ?? x;
}
const VAR_STYLES = {
  "a var in a branch": {
    output(m) {
      const doubled = m.state.n * 2;
      if (m.state.n == 1) var v = 4;
      m.outputs.out.send(doubled + (v ?? 0));
    },
  },
  "a var in a helper that is called in a loop": {
    output(m) {
      for (const size of [2, 1]) sendIfLarge(m, size);
    },
  },
  "a var that takes a parameter in a branch": {
    params: { gain: 3 },
    output(m) {
      if (m.state.n == 1) var { gain } = m.params;
      m.outputs.out.send(gain ?? 0);
    },
  },
  "a var in a branch that never runs": { output: (m) => m.outputs.out.send(withDeadVar(m.state.n)) },
};
/* eslint-enable no-var */

/** Sends -1 if `read` throws. */
const catching = (read) => ({
  output(m) {
    try {
      m.outputs.out.send(read(m));
    } catch {
      m.outputs.out.send(-1);
    }
  },
});

const STYLES = {
  ...VAR_STYLES,
  "an enum": { output: (m) => m.outputs.out.send(m.state.n % 2 ? Mode.A : Mode.B) },
  "a method that uses this": { output: (m) => m.outputs.out.send(scaler.scale(m.state.n)) },
  "a frozen table": { output: (m) => m.outputs.out.send(table[m.state.n % 3] + table.length + table.indexOf(2)) },
  "an operand that a later call changes": {
    internal(m) {
      m.state.n = m.state.n * 10 + increment(m.state);
      m.holdIn("t", 1);
    },
    output: (m) => m.outputs.out.send(m.state.n),
  },
  "an argument that a later one changes": {
    internal(m) {
      m.state.n = first(m.state.n, increment(m.state)) + 5;
      m.holdIn("t", 1);
    },
    output: (m) => m.outputs.out.send(m.state.n),
  },
  "an argument with an effect": {
    output(m) {
      let k = m.state.n;
      m.outputs.out.send(twice(k++) + k);
    },
  },
  "default and rest parameters": { output: (m) => m.outputs.out.send(plusFive(m.state.n) + rest(1, 2, m.state.n)) },
  "helpers that are given the context": {
    output(m) {
      withDefault(m);
      withDefault(m, 1, 2, 3);
      sendNext(m, m.state.n);
      forward(m, m.state.n);
    },
  },
  "a copy of a field that then changes": {
    internal(m) {
      const { n } = m.state;
      const before = m.state.n;
      m.state.n += 3;
      m.state.n += n + before;
      m.holdIn("t", 1);
    },
    output: (m) => m.outputs.out.send(m.state.n),
  },
  "a copy of the phase": {
    internal(m) {
      const p = m.phase;
      const { phase } = m;
      m.holdIn(p === "t" ? "u" : "t", 1);
      m.state.n = p === "t" && phase === "t" ? 5 : 6;
    },
    output: (m) => m.outputs.out.send(m.state.n),
  },
  "the old phase in both arguments of holdIn": {
    internal(m) {
      m.holdIn(m.phase === "t" ? "u" : "t", m.phase === "t" ? 1 : 0.5);
    },
    output: (m) => m.outputs.out.send(m.now),
  },
  "the old phase in the duration": {
    internal(m) {
      m.holdIn("u", m.phase === "t" ? 1 : 0.5);
    },
    output: (m) => m.outputs.out.send(m.now),
  },
  "shadowed names": {
    output(m) {
      const x = m.state.n;
      {
        const x = 4;
        m.outputs.out.send(x);
      }
      for (const x of m.state.list) m.outputs.out.send(x);
      m.outputs.out.send(x);
    },
  },
  "declarations in a loop": {
    output(m) {
      for (let i = 0; i < 3; i++) {
        const k = 2;
        let z;
        if (i == 0) z = 1;
        if (i == 1) continue;
        m.outputs.out.send(k + (z ?? 9));
      }
    },
  },
  "optional chains": {
    output: (m) => m.outputs.out.send((nothing?.a.b ?? 1) + (m.params.zz?.(3) ?? 2) + (m?.state?.n ?? 0)),
  },
  "a switch that falls through": {
    output(m) {
      switch (m.state.n) {
        case 1: {
          const a = 1;
          m.outputs.out.send(a);
        } // falls through
        case 2:
          m.outputs.out.send(2);
          break;
        default:
          m.outputs.out.send(9);
      }
    },
  },
  "catch and finally": {
    output(m) {
      try {
        if (m.state.n == 2) throw new Error("x");
        m.outputs.out.send(1);
      } catch {
        m.outputs.out.send(2);
      } finally {
        m.outputs.out.send(3);
      }
    },
  },
  "a class with a field, a getter and a static": {
    output: (m) => m.outputs.out.send(Base.make().doubled + new Base().k),
  },
  "a template": { output: (m) => m.outputs.out.send(`${m.state.n}-${m.phase}`.length) },
  "a spread of the state": {
    output(m) {
      const c = { ...m.state };
      m.outputs.out.send(c.n + Object.keys(m.state).length);
    },
  },
  "Object.assign on the state": {
    internal(m) {
      Object.assign(m.state, { n: m.state.n * 2 });
      m.holdIn("t", 1);
    },
    output: (m) => m.outputs.out.send(m.state.n),
  },
  "a swap by destructuring": {
    internal(m) {
      [m.state.n, m.state.list[0]] = [m.state.list[0] + 1, m.state.n];
      m.holdIn("t", 1);
    },
    output: (m) => m.outputs.out.send(m.state.n),
  },
  "an inner function": {
    output(m) {
      function h(v) {
        m.outputs.out.send(v);
      }
      h(1);
      h(m.state.n);
    },
  },
  "an inner function that follows a return": {
    output(m) {
      m.outputs.out.send(seven());
      if (m.state.n > 1) return;
      m.outputs.out.send(2);
      function seven() {
        return 7;
      }
    },
  },
  "an argument that a closure changes": {
    internal(m) {
      let k = 1;
      const [bumpLocal, bumpField] = [() => k++, () => m.state.n++];
      m.state.n = addAfter(m.state.n, bumpField) + addAfter(k, bumpLocal);
      m.holdIn("t", 1);
    },
  },
  "the state among rest parameters": { output: (m) => m.outputs.out.send(kindsOf(m.state, 2, m.params)) },
  "a catch around a getter": catching(() => strict.value),
  "a catch around a member of nothing": catching((m) => m.params.missing.x),
  "a catch around the in operator": catching((m) => Number("a" in m.state.n)),
  "a catch around a fault": {
    internal(m) {
      try {
        m.holdIn("t", -m.state.n);
      } catch {
        m.holdIn("u", 1);
      }
    },
  },
  "a send in a default": {
    outputs: { out: f64 },
    output(m) {
      const [size = m.outputs.out.send(3)] = m.state.n > 2 ? [] : [1];
      return size;
    },
  },
  "a send in a case that is not reached": {
    outputs: { out: f64 },
    output(m) {
      switch (m.state.n % 2) {
        case 1:
        case m.outputs.out.send(3):
      }
    },
  },
  "a field that is sent and then used as a loop's variable": {
    outputs: { out: f64 },
    output(m) {
      m.outputs.out.send(m.state.n);
      for (m.state.n of [7, 8]);
    },
  },
  "after before with": {
    activities: () => ({ echo: activity({ argument: f64, result: f64, perform: (x) => x }) }),
    internal: (m) => m.holdIn("t", 1, m.activities.echo.after(0.1 * m.state.n++).with(m.state.n)),
    external: (m) => void m.state.list.push(m.activities.echo.result.last),
  },
  "passivate with an undefined parameter": { internal: (m) => m.passivate(m.params.phase) },
  "passivate with a phase that turns out undefined": { internal: (m) => m.passivate(m.state.n ? undefined : "off") },
  typeof: {
    output: (m) => m.outputs.out.send(typeof m.state.n === "number" && typeof undeclaredThing === "undefined" ? 1 : 0),
  },
  "constants at the edges": { output: (m) => m.outputs.out.send(1 / -0 + (5 % -3)) },
  "do and while": {
    output(m) {
      let i = 0;
      do m.outputs.out.send(i);
      while (++i < 2);
    },
  },
  "returns in a chain of branches": {
    output(m) {
      if (m.state.n == 1) return;
      else if (m.state.n == 2) {
        m.outputs.out.send(2);
        return;
      }
      m.outputs.out.send(7);
    },
  },
  "a return in a nested branch": {
    output(m) {
      if (m.state.n > 1) {
        if (m.state.n > 2) return;
        m.outputs.out.send(1);
      }
      m.outputs.out.send(2);
    },
  },
  "objects among the parameters": {
    params: { lim: { a: 1 }, arr: [4, 5] },
    output: (m) => m.outputs.out.send(m.params.lim.a + m.params.arr[m.state.n % 2] + Object.keys(m.params).length),
  },
  "a handler with no parameter": {
    output() {},
    internal: function (m) {
      m.holdIn("t", m.elapsed + 0.5);
    },
  },
  "holdIn after &&": {
    internal(m) {
      return m.state.n++ < 2 && m.holdIn("t", 1);
    },
    output: (m) => m.outputs.out.send(1),
  },
  "holdIn in a conditional": {
    internal: (m) => (m.state.n++ < 2 ? m.holdIn("t", 1) : m.passivate("done")),
    output: (m) => m.outputs.out.send(1),
  },
  "a computed phase": {
    internal(m) {
      m.holdIn("p" + m.state.n++, 1);
    },
  },
  "the in operator": { output: (m) => m.outputs.out.send("n" in m.state ? 1 : 0) },
  delete: {
    internal(m) {
      delete m.state.list;
      m.holdIn("t", 1);
    },
    output: (m) => m.outputs.out.send(m.state.list ? 1 : 0),
  },
  "the state as a condition": {
    output(m) {
      if (m.state) m.outputs.out.send(1);
    },
  },
};

test.for(Object.entries(STYLES))("a handler with %s means the same once compiled", ([, parts]) => {
  const simulated = runOnKernel(ticking(parts), { until: 4 });
  expect(simulated.fault).toBeUndefined();
  expect(runGenerated(ticking(parts), { until: 4 })).toEqual(simulated);
});

test.for(Object.entries(STYLES))(
  "a handler with %s means the same where two components share it",
  async ([, parts]) => {
    const pair = () => {
      const Ticking = ticking(parts);
      return coupled({ outputs: { out: f64 } }, ({ add, connect, outputs }) => {
        for (const name of ["a", "b"]) connect(add(name, Ticking).out, outputs.out);
      });
    };
    const simulated = runOnKernel(pair(), { until: 4 });
    expect(runGenerated(pair(), { until: 4 })).toEqual(simulated);
    expect(runGenerated(pair(), { until: 4 }, { scripted: new Set() })).toEqual(simulated);
    expect(await runOnCore(pair(), { until: 4 })).toEqual(simulated);
  },
);
