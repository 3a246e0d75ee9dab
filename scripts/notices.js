// Writes the licences of the packages that the build inlines, to ship beside it.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

function addWithDependencies(name, found) {
  const manifest = JSON.parse(readFileSync(`node_modules/${name}/package.json`, 'utf8'));
  found.set(name, manifest);
  for (const dependency of Object.keys(manifest.dependencies ?? {}))
    addWithDependencies(dependency, found);
}

export function writeNotices(names, file) {
  const found = new Map();
  for (const name of names) addWithDependencies(name, found);
  const notices = [...found.values()].map(({ name, version, license }) => {
    const texts = readdirSync(`node_modules/${name}`)
      .filter((entry) => /^(licen[cs]e|notice)/i.test(entry))
      .map((entry) => readFileSync(`node_modules/${name}/${entry}`, 'utf8'));
    return [`# ${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  writeFileSync(file, `This build holds code from these packages.\n\n${notices.join('\n\n')}`);
}
