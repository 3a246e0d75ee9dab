// Turns CycloneDX's XML form into as much of its JSON form as an import reads.
import { SaxesParser } from 'saxes';
import { TrommelError } from '../../errors.js';
import type { Work } from '../../pace.js';
import type { Json, JsonObject } from '../../value/json.js';
import { badDocument, LINES } from './place.js';

const NAMESPACE = /^https?:\/\/cyclonedx\.org\/schema\/bom\//;
/** Version 1.1 has its edges and its vulnerabilities in extensions. */
const READ_NAMESPACE =
  /^https?:\/\/cyclonedx\.org\/schema\/(?:bom|ext\/(?:dependency-graph|vulnerability))\//;
const DEEPEST = 250;
const SLICE_LENGTH = 32 * 1024;

const LISTS = new Set(
  'components services dependencies licenses properties vulnerabilities'.split(' '),
);
const TEXTS = new Set('name group version purl scope copyright id url'.split(' '));
const OBJECTS = new Set(
  'bom metadata component service supplier evidence license text expression expression-detailed property dependency vulnerability'.split(
    ' ',
  ),
);

/** An open element. */
interface Frame {
  readonly name: string;
  readonly value: JsonObject | Json[] | undefined;
  text: string;
}

/** Adds a finished element to the one around it. */
function close({ name, value, text }: Frame, parent: Frame, dependencies: Json[]): void {
  let item: Json = value ?? text.trim();
  const object = value as JsonObject;
  if (name === 'text') object.content = text;
  if (name === 'property') object.value = text.trim();
  if (name === 'expression') object.expression = text.trim();
  if (name === 'license') item = { license: object };
  if (name === 'dependency' && parent.name === name) {
    (((parent.value as JsonObject).dependsOn ??= []) as Json[]).push(object.ref ?? null);
    // XML may nest a whole tree, where JSON has one level.
    if (object.dependsOn) dependencies.push(object);
  } else if (Array.isArray(parent.value)) parent.value.push(item);
  else if (parent.value) {
    const earlier = parent.value[name];
    parent.value[name] = Array.isArray(earlier) ? earlier.concat(item) : item;
  }
}

export function* parseCycloneDxXml(xml: string): Work<JsonObject> {
  const parser = new SaxesParser({ xmlns: true });
  const top: JsonObject = {};
  const open: Frame[] = [{ name: '', value: top, text: '' }];
  const innerDependencies: Json[] = [];
  /** How deep the parser is in an element that is not read. */
  let skipped = 0;
  const fault = (problem: string): Error => badDocument(`line ${parser.line}: ${problem}`);

  // The parser expands no entity that a document declares. This says why, before one is used.
  parser.on('doctype', () => {
    throw fault('It has a DOCTYPE, which CycloneDX does not use and whose entities are not read.');
  });
  parser.on('opentag', ({ local: name, uri, attributes }) => {
    if (open.length === 1 && (name !== 'bom' || !NAMESPACE.test(uri))) {
      throw fault(
        'XML must be CycloneDX, with the root <bom xmlns="http://cyclonedx.org/schema/bom/…">.',
      );
    }
    if (open.length + skipped > DEEPEST) throw fault(`It nests more than ${DEEPEST} deep.`);
    const isRead =
      READ_NAMESPACE.test(uri) && (LISTS.has(name) || TEXTS.has(name) || OBJECTS.has(name));
    if (skipped > 0 || !isRead) return void skipped++;
    let value: Frame['value'] = LISTS.has(name) ? [] : undefined;
    if (OBJECTS.has(name)) {
      value = Object.fromEntries(Object.values(attributes).map((each) => [each.name, each.value]));
      LINES.set(value, `line ${parser.line}`);
    }
    open.push({ name, value, text: '' });
  });
  const addText = (text: string): void => void (skipped === 0 && (open.at(-1)!.text += text));
  parser.on('text', addText);
  parser.on('cdata', addText);
  parser.on('closetag', () => {
    if (skipped > 0) skipped--;
    else close(open.pop()!, open.at(-1)!, innerDependencies);
  });
  try {
    for (let at = 0; at < xml.length; yield) parser.write(xml.slice(at, (at += SLICE_LENGTH)));
    parser.close();
  } catch (cause) {
    if (cause instanceof TrommelError) throw cause;
    const problem = (cause as Error).message.replace(/^(\d+):(\d+):/, 'line $1, column $2:');
    throw badDocument(problem, undefined, cause);
  }
  const bom = top.bom as JsonObject;
  if (Array.isArray(bom.dependencies))
    bom.dependencies = bom.dependencies.concat(innerDependencies);
  return bom;
}
