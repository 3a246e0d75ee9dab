import { Allowance } from '../../aggregate/allowance.js';
import type { Page } from '../../plan/plan.js';
import type { JsonObject, Scalar } from '../../value/json.js';
import { joinKeys } from '../../value/values-at.js';
import { compareText } from '../../value/text.js';
import { GroupTally, mergeTallies, type Tallies } from './group-tally.js';
import type { Pass } from './pass.js';
import { addToTop, belongsInTop, orderOf, sortPositionOf, type Order } from './top-rows.js';
import type { SortPosition, TopRows } from './top-rows.js';

/** What one parent's rows come to. */
export interface PartialResult {
  count: number;
  /** How many of them come before the page's cursor, or are it. */
  passed: number;
  readonly tallies: Tallies | undefined;
  readonly top: TopRows | undefined;
}

/** What some of a pass's rows come to, as data that can cross from a worker thread. */
export interface Collected {
  readonly shares: Map<number, PartialResult>;
  readonly keys: Set<Scalar>;
}

/** Whether a place lies after a page's cursor, whose uuid is that of one row only. */
export function isAfter(place: SortPosition, cursor: SortPosition, order: Order): boolean {
  // A cursor without a position stands in uuid order, where its row need not exist.
  if (Number.isNaN(cursor.position)) return compareText(place.uuid, cursor.uuid) > 0;
  return place.uuid !== cursor.uuid && order(place, cursor) > 0;
}

/** Takes the selected rows of a pass, in any order, and holds only what the answer needs. */
export class ResultCollector {
  readonly collected: Collected = { shares: new Map(), keys: new Set() };
  readonly #allowance: Allowance;
  readonly #groups: GroupTally | undefined;
  readonly #order: Order;

  constructor(readonly pass: Pass) {
    // An allowance of its own stops a pass early; the response spends the request's.
    this.#allowance = new Allowance(pass.limits);
    this.#groups = pass.grouping && new GroupTally(pass.grouping, pass.limits);
    this.#order = orderOf(pass.page?.sort ?? []);
  }

  /** `row` needs only the paths that the pass reads, if `whole` gives the row that a page shows. */
  add(row: JsonObject, position: number, whole?: () => JsonObject): void {
    const { keysAt, parents } = this.pass;
    if (keysAt) for (const key of joinKeys(row, keysAt)) this.collected.keys.add(key);
    else if (!parents) this.#addTo(0, row, position, whole);
    else {
      const owners = joinKeys(row, parents.path).map((key) => parents.byKey.get(key) ?? []);
      const distinct = owners.length === 1 ? owners[0]! : new Set(owners.flat());
      for (const parent of distinct) this.#addTo(parent, row, position, whole);
    }
  }

  merge({ shares, keys }: Collected): void {
    for (const key of keys) this.collected.keys.add(key);
    for (const [parent, added] of shares) {
      const share = this.shareOf(parent);
      share.count += added.count;
      share.passed += added.passed;
      if (added.tallies) mergeTallies(share.tallies!, added.tallies);
      for (const row of added.top?.rows ?? []) share.top!.rows.push(row);
    }
  }

  shareOf(parent: number): PartialResult {
    let share = this.collected.shares.get(parent);
    if (!share) {
      const top = this.pass.page && { rows: [], bar: undefined };
      share = { count: 0, passed: 0, tallies: this.#groups && new Map(), top };
      this.collected.shares.set(parent, share);
    }
    return share;
  }

  #addTo(parent: number, row: JsonObject, position: number, whole?: () => JsonObject): void {
    const share = this.shareOf(parent);
    share.count++;
    this.#groups?.add(share.tallies!, row);
    const { page } = this.pass;
    if (!page) return;
    const place = sortPositionOf(row, position, page.sort);
    if (this.#isCandidate(share, place, page)) {
      const placed = { keys: place.keys, uuid: place.uuid, position, row: whole?.() ?? row };
      addToTop(share.top!, placed, page.offset + page.size, this.#order);
    }
  }

  #isCandidate(share: PartialResult, place: SortPosition, { offset, size }: Page): boolean {
    const { after } = this.pass;
    if (after && !isAfter(place, after, this.#order)) {
      share.passed++;
      return false;
    }
    const rank = share.count - share.passed - offset;
    if (rank > 0 && rank <= size) this.#allowance.spend('responseItems', 1);
    return belongsInTop(share.top!, place, this.#order);
  }
}
