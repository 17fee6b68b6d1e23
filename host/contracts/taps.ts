// The places in one node's network at which something can be seen to happen.
import { TASK_OUTPUT } from "../../runtime/activities/task.ts";
import { layoutOf } from "../../runtime/protocol/layout.ts";
import { failure } from "../../runtime/model/activity.ts";
import type { Shape } from "../../runtime/model/port-types.ts";
import { connectedTargets } from "../../runtime/network/hidden.ts";
import {
  isAtom,
  isTask,
  pathOf,
  portPath,
  type Atom,
  type Network,
  type Port,
  type Task,
} from "../../runtime/network/network.ts";
import { persistentOf, persistentPath } from "../../runtime/network/persistence.ts";
import { isDevicePort } from "../../runtime/network/world.ts";

/**
 * - inlet: a message that enters the node. Its path is its sender's.
 * - outlet: one that leaves the node. port: one that does not.
 * - start, result, failure, timeout: what becomes of an activity. Its path is the activity's.
 * - restored: what a persistent value started as. Its path is the field's or the parameter's.
 */
export const TAP_KINDS = ["inlet", "outlet", "port", "start", "result", "failure", "timeout", "restored"] as const;
export type TapKind = (typeof TAP_KINDS)[number];

export interface TapInfo {
  readonly kind: TapKind;
  readonly path: string;
  /** Absent where there is no value. */
  readonly type?: Shape | undefined;
  /** The inputs on the same node that a message reaches. */
  readonly to: readonly string[];
}

export interface Tap extends TapInfo {
  readonly port: Port;
}

/** These are all that a node's behaviour depends on, and all that it does to the outside. */
export function isRecorded({ kind }: Pick<TapInfo, "kind">): boolean {
  return kind !== "port" && kind !== "timeout";
}

/** Bytes in a value. A board holds it as text, at several times this size. */
export const LARGEST_TRACED = 256;

export function fitsBoardTrace({ type }: TapInfo): boolean {
  return !type || layoutOf(type).size <= LARGEST_TRACED;
}

export function tapsOf({ atoms, inlets, outlets }: Network): Tap[] {
  const local = new Set<unknown>(atoms);
  const leaving = new Set(outlets);
  const ofMessages = (kind: TapKind, port: Port): Tap => {
    const receivers = connectedTargets(port).filter(
      (it) => isAtom(it.owner) && local.has(it.owner) && !isDevicePort(it),
    );
    return { kind, port, path: portPath(port), type: port.type, to: receivers.map(portPath) };
  };
  return [
    ...inlets.map((port) => ofMessages("inlet", port)),
    ...atoms.flatMap((atom) =>
      isTask(atom)
        ? ofTask(atom)
        : (ofWitness(atom) ?? atom.outputs.map((port) => ofMessages(leaving.has(port) ? "outlet" : "port", port))),
    ),
  ];
}

function ofWitness(witness: Atom): Tap[] | undefined {
  const value = persistentOf(witness);
  const port = witness.outputs[0]!;
  return value && [{ kind: "restored", port, path: persistentPath({ ...value, witness }), type: port.type, to: [] }];
}

/** A stream simply ends at its deadline, and instant work has none. */
export function canTimeOut({ activity }: Task): boolean {
  return "start" in activity && activity.streaming !== true;
}

function ofTask(task: Task): Tap[] {
  const { argument, result } = task.activity;
  const tap = (kind: TapKind, port: Port | undefined, type?: Shape): Tap[] => [
    { kind, port: port!, path: pathOf(task), type, to: [] },
  ];
  return [
    // A plain reading does nothing to the world, and its result shows when it was taken.
    ...(argument || !result ? tap("start", task.outputs[TASK_OUTPUT.effect], argument) : []),
    ...(result || "start" in task.activity ? tap("result", task.outputs[TASK_OUTPUT.result], result) : []),
    ...tap("failure", task.outputs[TASK_OUTPUT.failure], failure),
    ...(canTimeOut(task) ? tap("timeout", task.inputs[0]) : []),
  ];
}
