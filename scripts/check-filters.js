// Checks a JSON Lines file of {"filter": …, "valid": …} against the built parser.
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { parseFilter, printFilter, TrommelError } from 'trommel/filter';

/** What is wrong with the parser's verdict on a filter, if anything. */
function faultOf({ filter, valid }) {
  try {
    const tree = parseFilter(filter);
    if (!valid) return 'accepted, but marked invalid';
    const same = isDeepStrictEqual(parseFilter(printFilter(tree)), tree);
    return same ? undefined : 'changed by printing and parsing it again';
  } catch (error) {
    if (!(error instanceof TrommelError)) throw error;
    return valid ? error.message : undefined;
  }
}

const [file] = process.argv.slice(2);
if (!file) {
  console.error('Usage: npm run build:quick && node scripts/check-filters.js FILE');
  process.exit(2);
}
let checked = 0;
let wrong = 0;
for (const [index, line] of readFileSync(file, 'utf8').split('\n').entries()) {
  if (line.trim() === '') continue;
  checked++;
  const fault = faultOf(JSON.parse(line.trim()));
  if (fault === undefined) continue;
  wrong++;
  console.log(`${file}:${index + 1}: ${fault}`);
}
console.log(`${checked - wrong} of ${checked} filters parse or are refused as marked.`);
process.exitCode = wrong > 0 || checked === 0 ? 1 : 0;
