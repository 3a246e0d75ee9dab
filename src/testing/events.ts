// Made-up events of a social network, in the shape of the Bluesky events that JSONBench queries.
import type { JsonObject } from '../value/json.js';
import { Dice } from './dice.js';

const START_US = Date.UTC(2024, 10, 21, 16) * 1000;
const SPAN_US = 36 * 3600e6;
const BASE32 = '234567abcdefghijklmnopqrstuvwxyz';
const PAIRS = Array.from({ length: 1024 }, (_, bits) => BASE32[bits >> 5]! + BASE32[bits & 31]!);
/** Some need escapes, and some more than one byte a character. */
const WORDS =
  'a|walk|before|work|café|was|shut|ありがとう|"finally"|snow|🎉|então|bus|early|new\nline|look|at|this|dog'.split(
    '|',
  );
/** Repeated by weight. */
const LANGUAGES = ['en', 'en', 'en', 'ja', 'pt', 'de'];

/** Draws the parts of events. */
class Network {
  readonly #users: string[];

  constructor(
    readonly dice: Dice,
    users: number,
  ) {
    this.#users = Array.from({ length: users }, () => `did:plc:${this.letters(24)}`);
  }

  letters(length: number): string {
    let text = length % 2 ? BASE32[this.dice.below(32)]! : '';
    while (text.length < length) text += this.dice.any(PAIRS);
    return text;
  }

  /** An eighth of the users make half of the events. */
  user(): string {
    return this.#users[Math.floor(this.dice.fraction() ** 3 * this.#users.length)]!;
  }

  recordKey(): string {
    return `3l${this.letters(11)}`;
  }

  contentId(): string {
    return `bafyrei${this.letters(52)}`;
  }

  postUri(): string {
    return `at://${this.user()}/app.bsky.feed.post/${this.recordKey()}`;
  }

  link(): JsonObject {
    return { cid: this.contentId(), uri: this.postUri() };
  }

  sentence(): string {
    return Array.from({ length: 2 + this.dice.below(30) }, () => this.dice.any(WORDS)).join(' ');
  }

  picture(): JsonObject {
    const size = this.dice.below(1e6);
    return { $type: 'blob', ref: { $link: this.contentId() }, mimeType: 'image/jpeg', size };
  }
}

function post(network: Network): JsonObject {
  const { dice } = network;
  const record: JsonObject = {};
  if (dice.chance(0.25)) {
    const captioned = (): JsonObject => ({ alt: network.sentence(), image: network.picture() });
    const images = Array.from({ length: 1 + dice.below(3) }, captioned);
    record.embed = { $type: 'app.bsky.embed.images', images };
  }
  record.langs = [dice.any(LANGUAGES)];
  if (dice.chance(0.45)) record.reply = { parent: network.link(), root: network.link() };
  record.text = network.sentence();
  return record;
}

const aboutPost = (network: Network): JsonObject => ({ subject: network.link() });
const aboutUser = (network: Network): JsonObject => ({ subject: network.user() });
const listItem = (network: Network): JsonObject => ({
  list: network.postUri(),
  subject: network.user(),
});
const profile = (network: Network): JsonObject => ({
  avatar: network.picture(),
  description: network.sentence(),
  displayName: network.dice.any(WORDS),
});

/** Each collection's events in a thousand. The other five are changes of identity. */
const COLLECTIONS = (
  [
    [450, 'app.bsky.feed.like', aboutPost],
    [360, 'app.bsky.graph.follow', aboutUser],
    [90, 'app.bsky.feed.post', post],
    [60, 'app.bsky.feed.repost', aboutPost],
    [14, 'app.bsky.graph.block', aboutUser],
    [12, 'app.bsky.actor.profile', profile],
    [9, 'app.bsky.graph.listitem', listItem],
  ] as const
).flatMap(([share, name, fields]) => Array.from({ length: share }, () => ({ name, fields })));

function commit(
  network: Network,
  { name, fields }: (typeof COLLECTIONS)[number],
  createdAt: string,
): JsonObject {
  const written = fields === profile ? 'update' : 'create';
  const operation = network.dice.chance(0.04) ? 'delete' : written;
  const head = { rev: network.recordKey(), operation, collection: name, rkey: network.recordKey() };
  if (operation === 'delete') return head;
  const record = { $type: name, createdAt, ...fields(network) };
  return { ...head, record, cid: network.contentId() };
}

/**
 * Events of about 480 bytes of JSON each, in time order over 36 hours, from about one user for every
 * five. They have no envelope, many shapes, and times in epoch microseconds.
 */
export function* events(count: number, seed = 1): Generator<JsonObject> {
  const dice = new Dice(seed, 3);
  const network = new Network(dice, Math.ceil(count / 4));
  for (let seq = 0, time_us = START_US; seq < count; seq++) {
    time_us += 1 + dice.below((2 * SPAN_US) / count);
    const did = network.user();
    const time = new Date(time_us / 1000).toISOString();
    const collection = COLLECTIONS[dice.below(1000)];
    if (collection) {
      yield { did, time_us, kind: 'commit', commit: commit(network, collection, time) };
    } else {
      const identity = { did, handle: `${network.letters(8)}.example`, seq, time };
      yield { did, time_us, kind: 'identity', identity };
    }
  }
}
