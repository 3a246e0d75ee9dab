import type { Group } from '../aggregate/group-response.js';
import type { JsonObject } from '../value/json.js';

/** Where the next page starts. Empty on the last page. */
export interface PageResponse {
  next_page_id?: string;
  next_page_token?: number;
  /** Only where the request has a `page_cursor`. */
  next_page_cursor?: string;
}

/** The answer to a list. It holds only the members that were asked for. */
export interface ListResponse<T = JsonObject> {
  list?: { objects: T[]; response: PageResponse };
  count_response?: { count: number };
  group_response?: { groups: Record<string, Group> };
  summary_response?: { rows: JsonObject[] };
}

/** The answer to a query, or to one of its references. */
export interface QueryResponse<T = JsonObject> extends ListResponse<T> {
  '@type': string;
}
