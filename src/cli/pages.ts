// Lists that are longer than a page, from a store or a server.
import { Code, TrommelError } from '../errors.js';
import { MAX_PAGE_SIZE } from '../plan/page-size.js';
import type { ListParameters } from '../plan/request.js';
import type { ListResponse } from '../plan/response.js';

type Ask<Response> = (parameters: ListParameters) => Promise<Response>;

export interface PagingOptions {
  /** Rows to stop after. */
  readonly limit?: number | undefined;
  /** Paging by uuid is stable under writes, but not every server can do it in a sorted list. */
  readonly sortsByOffset?: boolean;
}

function nextStart(
  asked: ListParameters,
  { list }: ListResponse,
  { sortsByOffset }: PagingOptions,
): ListParameters | undefined {
  const {
    next_page_cursor: cursor,
    next_page_id: id,
    next_page_token: token,
  } = list?.response ?? {};
  if (cursor) return { page_cursor: cursor };
  if (id && !(sortsByOffset && asked.sort && token)) return { page_id: id, page_token: undefined };
  return token ? { page_id: undefined, page_token: token } : undefined;
}

/** The response for each page in turn. Only the first has the `total`. */
export async function* pagesOf<Response extends ListResponse>(
  ask: Ask<Response>,
  first: ListParameters,
  options: PagingOptions,
): AsyncGenerator<Response> {
  const size = Math.min(first.page_size || MAX_PAGE_SIZE, MAX_PAGE_SIZE);
  for (let asked = first, left = options.limit ?? Infinity; left > 0;) {
    const response = await ask({ ...asked, page_size: Math.min(size, left) });
    const start = nextStart(asked, response, options);
    left -= response.list?.objects?.length ?? 0;
    yield response;
    if (!start) return;
    if (Object.entries(start).every(([name, at]) => asked[name as keyof ListParameters] === at)) {
      throw new TrommelError(Code.INTERNAL, 'PAGING_STUCK', 'The server gave the same page twice.');
    }
    asked = { ...asked, ...start, total: undefined };
  }
}

/** One response that holds the rows of all the pages. */
export async function joinPages<Response extends ListResponse>(
  pages: AsyncIterable<Response>,
): Promise<Response> {
  let whole: Response | undefined;
  for await (const page of pages) {
    if (whole?.list && page.list) {
      whole.list.objects.push(...page.list.objects);
      whole.list.response = page.list.response;
    }
    whole ??= page;
  }
  return whole!;
}
