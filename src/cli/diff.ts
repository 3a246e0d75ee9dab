import { run as list, type AskFlags } from './list.js';

export function run(
  old: string,
  fresh: string,
  { key, ignore, ...flags }: AskFlags & { key?: string; ignore?: string },
): Promise<void> {
  return list([fresh], { ...flags, diff: { old, key, ignore } });
}
