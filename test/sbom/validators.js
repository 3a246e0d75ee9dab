// Validators that share nothing with Trommel: CycloneDX's own schemas, and SPDX's spdx-tools.
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { validateXML } from 'xmllint-wasm';
import { findProgram, reportMissing } from '../support/programs.js';

const require = createRequire(import.meta.url);
const { JsonStrictValidator } = require('@cyclonedx/cyclonedx-library/Validation');
const library = dirname(require.resolve('@cyclonedx/cyclonedx-library/package.json'));
const schemaFile = (fileName) => ({
  fileName,
  contents: readFileSync(join(library, 'res/schema', fileName), 'utf8'),
});
const json = new JsonStrictValidator('1.6');

/** What is wrong with a CycloneDX 1.6 document. */
export async function cycloneDxFaults(text) {
  if (text.startsWith('{')) return (await json.validate(text)) ?? [];
  const { errors } = await validateXML({
    xml: [{ fileName: 'bom.xml', contents: text }],
    schema: [schemaFile('bom-1.6.SNAPSHOT.xsd')],
    preload: [schemaFile('spdx.SNAPSHOT.xsd')],
  });
  return errors.map(({ rawMessage }) => rawMessage);
}

const spdxTools = process.env.TROMMEL_SPDX_TOOLS || findProgram('pyspdxtools');

export function hasSpdxTools() {
  if (!spdxTools)
    reportMissing('SPDX', 'TROMMEL_SPDX_TOOLS is unset and pyspdxtools is not on PATH');
  return Boolean(spdxTools);
}

/** An SPDX document as spdx-tools reads it, in JSON. It rejects one that is not valid. */
export async function readBySpdxTools(text) {
  const folder = mkdtempSync(join(tmpdir(), 'trommel-spdx-'));
  const [from, to] = [text.startsWith('{') ? 'in.json' : 'in.spdx', 'out.json'];
  try {
    writeFileSync(join(folder, from), text);
    await promisify(execFile)(spdxTools, ['-i', from, '-o', to], { cwd: folder });
    return readFileSync(join(folder, to), 'utf8');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
