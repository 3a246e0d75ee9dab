// The charts without a browser. This is the entry of the bundle that `-o html` loads.
import { parseHTML } from 'linkedom';
import type { ChartText } from '../cli/output/html-page.js';
import { markup, type Markup } from '../server/signin/html.js';
import { chartOf } from './chart.js';

/** Every text and attribute is escaped, whatever element it is in. */
function markupOf(node: Node): Markup {
  if (node.nodeType !== node.ELEMENT_NODE) return markup`${node.textContent ?? ''}`;
  const { localName, attributes, childNodes } = node as Element;
  const written = [...attributes].map(({ name, value }) => markup` ${name}="${value}"`);
  return markup`<${localName}${written}>${[...childNodes].map(markupOf)}</${localName}>`;
}

export const chartText: ChartText = (sheet, style) => {
  const { document } = parseHTML('<html></html>');
  const chart = chartOf(sheet, style, { document, width: 880, height: 360 });
  return chart && markupOf(chart).text;
};
