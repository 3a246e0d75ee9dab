/** Lists of lower-case ASCII literals: a matching text holds one from each. */
export type Required = readonly (readonly string[])[];

/** A part of a pattern spelled for `RegExp`, with the most that backtracking over it can cost. */
interface Native {
  readonly source: string;
  /** The ways in which it can match from one place. */
  readonly ways: number;
  /** The characters that it compares from one place. */
  readonly steps: number;
}

/** What is known for sure of one part of a pattern. */
export interface Piece {
  /** About how many instructions it compiles to. */
  readonly size: number;
  /** Every text that it matches, in lower case, if these are few and ASCII. */
  readonly exact?: readonly string[] | undefined;
  readonly required: Required;
  readonly native?: Native | undefined;
  /** It may repeat zero times, so at either end of a search it changes nothing. */
  readonly optional?: boolean;
}

const MOST_LITERALS = 32;
const LONGEST_LITERAL = 64;
const MOST_STEPS = 256;

/** The only characters outside ASCII that equal a letter inside it when case is ignored. */
const OTHER_CASE: Readonly<Record<string, string>> = { k: '\u212a', s: '\u017f' };

const bounded = (native: Native): Native | undefined =>
  native.steps <= MOST_STEPS ? native : undefined;

/** One character for a `RegExp` with the `u` flag. Both cases are spelled out, for a pattern may mix. */
export function spellCharacter(character: string, anyCase: boolean): string {
  if (!/[a-z\d]/i.test(character)) return `\\u{${character.codePointAt(0)!.toString(16)}}`;
  const [lower, upper] = [character.toLowerCase(), character.toUpperCase()];
  return anyCase && lower !== upper ? `[${lower}${upper}${OTHER_CASE[lower] ?? ''}]` : character;
}

/** One character from a set, which `source` spells if `RegExp` has the same set. */
export function oneOf(source?: string, size = 1): Piece {
  return { size, required: [], native: source ? { source, ways: 1, steps: 1 } : undefined };
}

export function assertion(source?: string): Piece {
  return { ...oneOf(source), exact: [''] };
}

const asciiPieces: Piece[] = [];

export function character(text: string, anyCase: boolean): Piece {
  if (text > '\x7f') return oneOf(anyCase || /\p{Cs}/u.test(text) ? undefined : text);
  return (asciiPieces[2 * text.charCodeAt(0) + Number(anyCase)] ??= {
    ...oneOf(spellCharacter(text, anyCase)),
    exact: [text.toLowerCase()],
  });
}

const shortest = (list: readonly string[]): number => Math.min(...list.map((text) => text.length));

/** All that a piece requires, the list most likely to rule a text out first. */
export function requiredBy({ exact, required }: Piece): Required {
  if (exact) return exact.includes('') ? [] : [exact];
  return required.toSorted((a, b) => shortest(b) - shortest(a) || a.length - b.length);
}

function nativeSequence(pieces: readonly Piece[]): Native | undefined {
  let [source, ways, steps] = ['', 1, 0];
  for (const { native } of pieces) {
    if (!native || steps > MOST_STEPS) return undefined;
    source += native.source;
    steps += ways * native.steps;
    ways *= native.ways;
  }
  return bounded({ source, ways, steps });
}

export function sequence(pieces: readonly Piece[]): Piece {
  const required: (readonly string[])[] = [];
  let run: readonly string[] = [''];
  let whole = true;
  for (const { exact, required: inner } of pieces) {
    if (exact && run.length * exact.length <= MOST_LITERALS && run[0]!.length < LONGEST_LITERAL) {
      const [only] = exact;
      run =
        exact.length === 1
          ? run.map((head) => head + only)
          : run.flatMap((head) => exact.map((tail) => head + tail));
      continue;
    }
    if (!run.includes('')) required.push(run);
    if (!exact) for (const list of inner) required.push(list);
    [run, whole] = [exact ?? [''], false];
  }
  if (!run.includes('')) required.push(run);
  const size = pieces.reduce((sum, piece) => sum + piece.size, 0);
  return { size, exact: whole ? run : undefined, required, native: nativeSequence(pieces) };
}

function nativeChoice(branches: readonly Piece[]): Native | undefined {
  const natives = branches.flatMap(({ native }) => native ?? []);
  if (natives.length < branches.length) return undefined;
  return bounded({
    source: `(?:${natives.map(({ source }) => source).join('|')})`,
    ways: natives.reduce((sum, { ways }) => sum + ways, 0),
    steps: natives.reduce((sum, { steps }) => sum + steps + 1, 0),
  });
}

function union(lists: readonly (readonly string[] | undefined)[]): string[] | undefined {
  if (lists.includes(undefined)) return undefined;
  const all = [...new Set(lists.flatMap((list) => list!))];
  return all.length <= MOST_LITERALS ? all : undefined;
}

export function choice(branches: readonly Piece[]): Piece {
  if (branches.length === 1) return branches[0]!;
  const some = union(branches.map((branch) => requiredBy(branch)[0]));
  return {
    size: branches.reduce((sum, { size }) => sum + size + 1, -1),
    exact: union(branches.map(({ exact }) => exact)),
    required: some ? [some] : [],
    native: nativeChoice(branches),
  };
}

export function repeat(piece: Piece, min: number, max: number): Piece {
  if (min === 0 && max === 1) return { ...choice([piece, sequence([])]), optional: true };
  // Even what repeats zero times has to be read.
  const most = Math.max(max === Infinity ? min : max, 1);
  const size = piece.size * most + most - min;
  return { size, required: min > 0 ? requiredBy(piece) : [], optional: min === 0 };
}
