// Stands in for the pins, the serial port and the host around a greenhouse program on the interpreter.
// The stand-ins are native functions, so that they add next to nothing to the time that is measured.
/* global E, clearTimeout, getTime, global, print */
/* exported rig, Serial3, chipdevs, require, analogRead, digitalRead, digitalWrite, pinMode, setWatch */
var Serial3, chipdevs, require, analogRead, digitalRead, digitalWrite, pinMode, setWatch;
var rig = (function () {
  var WINDOW = 128;
  var lines = [],
    records = [],
    voltages = [];
  var received = 0,
    taken = 0,
    granted = 0,
    told = 0,
    quickestTell = Infinity,
    overhead = 0,
    peak = 0;
  var listener;

  function ignore() {}
  Serial3 = { write: lines.push.bind(lines), on: (_, given) => (listener = given) };
  chipdevs = { port: "Serial3", console: null, manifest: () => "" };
  analogRead = voltages.shift.bind(voltages);
  digitalRead = digitalWrite = pinMode = setWatch = Math.abs.bind(0, 0);
  E.setConsole = E.enableWatchdog = ignore;
  require = () => ({ read: ignore, readJSON: ignore, write: ignore, setOptions: ignore });

  function timed(action, argument) {
    var start = getTime();
    if (action) action(argument);
    return getTime() - start - overhead;
  }

  for (var least = Infinity, round = 0; round < 50; round++) least = Math.min(least, timed());
  overhead = least;

  function tell(body) {
    told++;
    quickestTell = Math.min(quickestTell, timed(listener, E.CRC32(body) + "," + body + "\n"));
  }

  function grant(kind, rest) {
    tell(kind + "," + (granted = received + WINDOW) + "," + taken + (rest || ""));
  }

  /** Acknowledges when the real host would: once half the window is used. */
  function read() {
    while (lines.length) {
      lines.splice(0).forEach((line) => {
        var fields = line.trim().split(",");
        received += line.length;
        if (fields[1] >= "A") return;
        taken++;
        records.push(fields[3] + "," + fields[4]);
      });
      if (granted - received < WINDOW / 2 + 16) grant("A");
    }
  }

  /** Runs the newest timer, without waiting for it. */
  function fire() {
    var timers = global["\xff"].timers;
    var id = +Object.keys(timers).pop();
    var timer = timers[id];
    if (!timer.intr) clearTimeout(id);
    return timed(timer.cb);
  }

  function sense(celsius) {
    voltages.push((celsius + 50) / 330);
  }

  return {
    sense: sense,
    /** Takes a compiled program through its start, then sets its clock back so that it is always due. */
    start(steps) {
      while (steps--) fire();
      tell("H,1");
      read();
      grant("N");
      read();
      grant("P", ",1,1,-1000000000000,1000000000");
      read();
    },
    run(readings, hostIsAbsent) {
      readings.forEach((celsius) => {
        sense(celsius);
        fire();
        if (!hostIsAbsent) read();
      });
    },
    /** Seconds for each sample. Each reading and the acknowledgement count at their quickest, which leaves out other processes. */
    time(readings, rounds) {
      var quickest = new Float64Array(readings.length).fill(Infinity);
      told = 0;
      quickestTell = Infinity;
      for (var round = 0; round < rounds; round++) {
        readings.forEach((celsius, index) => {
          sense(celsius);
          quickest[index] = Math.min(quickest[index], fire());
          read();
        });
      }
      return (E.sum(quickest) + (told && (told * quickestTell) / rounds)) / readings.length;
    },
    /**
     * Notes the memory in use whenever a frame is signed or checked, which is when calls are deepest. A first
     * poll, with no program to hear it, gives the rig's own share.
     */
    watchMemory() {
      var checksum = E.CRC32;
      var own = 0;
      listener = E.CRC32 = (text) => ((peak = Math.max(peak, process.memory(false).usage - own)), checksum(text));
      process.memory();
      rig.poll();
      own = peak;
      peak = 0;
    },
    forget: () => records.splice(0).length,
    poll: () => grant("P", ",2,1"),
    report(figures) {
      print(JSON.stringify(Object.assign({ records: records, peak: peak }, figures)));
      clearTimeout();
    },
  };
})();
