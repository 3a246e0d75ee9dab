/** Text that is already HTML. */
export class Markup {
  constructor(readonly text: string) {}
}

type TemplateValue = string | Markup | readonly Markup[];

function render(part: TemplateValue): string {
  if (typeof part === 'string') return part.replace(/[&<>"']/g, (c) => `&#${c.charCodeAt(0)};`);
  return part instanceof Markup ? part.text : part.map(render).join('');
}

/** A template in which every string stays text. */
export function markup(literals: TemplateStringsArray, ...parts: TemplateValue[]): Markup {
  return new Markup(String.raw({ raw: literals }, ...parts.map(render)));
}
