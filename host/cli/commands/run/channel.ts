// The channel options of `run`.
import { UserError } from "../../../../runtime/errors.ts";
import { bindPorts, type Binding } from "../../../interop/mqtt/bindings.ts";
import { EventChannel } from "../../../interop/mqtt/event-channel.ts";
import { describeNotice } from "../../../interop/mqtt/notices.ts";
import type { Coordinator } from "../../../run/coordinator.ts";
import { parseDuration } from "../../../support/text/duration.ts";

export interface ChannelCommandOptions {
  readonly broker?: string;
  readonly brokerListen?: string;
  readonly expires?: string;
  readonly publish?: readonly string[];
  readonly offer?: readonly string[];
  readonly subscribe?: readonly string[];
  readonly poll?: readonly string[];
}

/** Gives undefined, and loads no MQTT package, if the options bind no port. */
export async function openChannel(
  run: Coordinator,
  options: ChannelCommandOptions,
  note: (text: string) => void,
): Promise<EventChannel | undefined> {
  const { broker, brokerListen: listen, expires, publish = [], offer = [], subscribe = [], poll = [] } = options;
  if ([publish, offer, subscribe, poll].every(({ length }) => length === 0)) {
    if ((broker ?? listen ?? expires) === undefined) return undefined;
    throw new UserError("no port is bound to the channel; add --publish, --offer, --subscribe or --poll");
  }
  const bindings = {
    publish: [...new Set(publish)].map(parseBinding),
    offer: [...new Set(offer)].map(parseBinding),
    subscribe: [...new Set(subscribe)].map(parseBinding),
    poll: [...new Set(poll)].map(parsePoll),
  };
  const channel = await EventChannel.open({
    broker,
    listen,
    key: process.env.CHIPDEVS_CHANNEL_KEY?.trim(),
    expires: expires === undefined ? undefined : parseDuration(expires),
    onNotice: (notice) => note(describeNotice(notice)),
  });
  try {
    await bindPorts(run, channel, bindings);
  } catch (error) {
    await channel.close();
    throw error;
  }
  note(`The event channel is at ${channel.address}`);
  return channel;
}

export function boundPorts({ publish = [], offer = [], subscribe = [], poll = [] }: ChannelCommandOptions): string[] {
  return [...[publish, offer, subscribe].flat().map(parseBinding), ...poll.map(parsePoll)].map(({ port }) => port);
}

/** `PORT` or `PORT=EVENT`. */
function parseBinding(text: string): Binding {
  const [port, ...rest] = text.split("=");
  return { port: port!.trim(), event: rest.length > 0 ? rest.join("=").trim() : undefined };
}

function parsePoll(text: string): Binding & { every: number } {
  const at = text.lastIndexOf("@");
  if (at < 0) throw new UserError(`say how often to poll: --poll ${text}@1s`);
  return { ...parseBinding(text.slice(0, at)), every: parseDuration(text.slice(at + 1)) };
}
