// Writes the licences of the packages that the build inlines, to ship beside it.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

function add(name, found, withDependencies) {
  const manifest = JSON.parse(readFileSync(`node_modules/${name}/package.json`, 'utf8'));
  found.set(name, manifest);
  for (const dependency of Object.keys((withDependencies && manifest.dependencies) || {}))
    add(dependency, found, true);
}

export function writeNotices(names, file, withDependencies = true) {
  const found = new Map();
  for (const name of names) add(name, found, withDependencies);
  const notices = [...found.values()].map(({ name, version, license }) => {
    const texts = readdirSync(`node_modules/${name}`)
      .filter((entry) => /^(licen[cs]e|notice)/i.test(entry))
      .map((entry) => readFileSync(`node_modules/${name}/${entry}`, 'utf8'));
    return [`# ${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  writeFileSync(file, `This build holds code from these packages.\n\n${notices.join('\n\n')}`);
}
