import type { Port } from "../../../../runtime/network/network.ts";
import { PASSIVE } from "../../../../runtime/model/context.ts";
import { identifier } from "../../language/tree.ts";
import { outcomePorts } from "./activities.ts";
import { NO_HOLD } from "./agenda.ts";
import type { Messages } from "./context.ts";
import { Handlers } from "./handlers.ts";
import type { Module } from "./module.ts";
import type { Kind } from "./kind.ts";

/** Rewrites every handler once, keeping not the code but what it uses. Outputs go first: they decide which inputs matter. */
export function survey(module: Module): void {
  const { plan, options } = module;
  for (const inlet of plan.network.inlets) plan.feed([inlet], options.lockStep ? inlet.capacity : 1);
  for (const atom of plan.kinds.filter(({ isTask }) => isTask)) surveyOutput(module, atom);
  for (const atom of plan.kinds.filter(({ isTask }) => !isTask)) {
    // One that hears only its own activities can go the other way round, so that its output knows its phases.
    if (atom.hearsOnlyTasks) surveyTransitions(module, atom);
    surveyOutput(module, atom);
  }
  for (const atom of plan.kinds) surveyTransitions(module, atom);
}

function surveyOutput(module: Module, atom: Kind): void {
  const { sends, assigns } = new Handlers(module, atom).output(() => []).effects;
  atom.usage.outputAssigns = assigns;
  for (const port of new Set(sends.map((send) => send.port))) {
    const sites = sends.filter((send) => send.port === port).map(({ site }) => site);
    const most = sites.some(({ repeated }) => repeated) ? Infinity : sites.length;
    atom.usage.sends.set(port, {
      certain: sites.some(({ certain }) => certain),
      mayOverflow: most > port.capacity,
      places: sites.length,
    });
    module.plan.feed(atom.portsLike(port), Math.min(most, port.capacity));
  }
  for (const port of outcomePorts(atom)) module.plan.feed(atom.portsLike(port), 1);
}

function surveyTransitions(module: Module, atom: Kind): void {
  const { plan, options } = module;
  const handlers = new Handlers(module, atom);
  const messages = (input: Port): Messages =>
    plan.capacityOf(input) > 0 ? { kind: "list", list: identifier("messages") } : { kind: "none" };
  const start = handlers.start(NO_HOLD);
  const transitions = [start, handlers.internal(NO_HOLD)];
  if (plan.fedInputs(atom).length > 0) transitions.push(handlers.external(NO_HOLD, messages));
  if (plan.fedInputs(atom).length > 0 && atom.model.confluent) transitions.push(handlers.confluent(NO_HOLD, messages));

  const { usage } = atom;
  if (!start.effects.holds.some((held) => held.atom === atom.atom && held.site.certain))
    usage.resting.never.add(PASSIVE);
  for (const { effects } of transitions) {
    for (const held of effects.holds) {
      for (const due of held.due) plan.of(held.atom).usage.due.add(due);
      if (held.atom !== atom.atom) continue;
      if ("phase" in held) usage.phases.add(held.phase);
      // Only the start can leave an atom due in an instant that has not yet run.
      for (const due of held.due)
        if (due !== "now" || effects === start.effects) usage.resting[due === "never" ? due : "later"].add(held.phase);
    }
  }
  const showsPhase = options.lockStep === true || (options.slotOf !== undefined && !atom.impliesPhase);
  if (showsPhase && !atom.isTask) usage.phase = true;
}
