// SPDX's tag-value form. It has no escapes, so a value that would read as markup is changed.
import { CREATOR, DOCUMENT_ID, type Spdx } from './spdx.js';
import { oneLine, withoutControls, type Draft } from './text.js';

const withoutTags = (text: string): string => text.replace(/<(\/?text)>/gi, '&lt;$1&gt;');

/** Readers take these for a keyword, a tag, a creator, a checksum or a time, wherever they stand. */
const RESERVED =
  /^(?:(?:NONE|NOASSERTION|Creat(?:or|ed)|(?:SPDX|Data|Document|External|Creator|License|Relationship|Review|Annotat|Package|Primary|Built|Release|Valid|File|Extracted|Snippet)(?:ion|or|er|s)?(?:[A-Z][A-Za-z]*)?)$|(?:Tool|Person|Organization|ADLER32|BLAKE[\w-]+|MD\d|SHA[\d-]+):|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ)/;

function line(text: string): string {
  const value = withoutTags(oneLine(text)).trim();
  return value === '' || RESERVED.test(value) ? `"${value}"` : value;
}

const block = (text: string): string => `<text>${withoutTags(withoutControls(text))}</text>`;

const section = (tags: Record<string, string | undefined>): string =>
  Object.entries(tags)
    .map(([tag, value]) => (value === undefined ? '' : `${tag}: ${value}\n`))
    .join('') + '\n';

export function spdxTagValue(spdx: Spdx): Draft {
  function* body(): Iterable<string> {
    for (const each of spdx.packages()) {
      yield section({
        PackageName: line(each.name),
        SPDXID: each.SPDXID,
        PackageVersion: each.versionInfo && line(each.versionInfo),
        PackageDownloadLocation: each.downloadLocation,
        FilesAnalyzed: String(each.filesAnalyzed),
        PackageLicenseConcluded: each.licenseConcluded,
        PackageLicenseDeclared: each.licenseDeclared,
        PackageCopyrightText:
          each.copyrightText === 'NOASSERTION' ? each.copyrightText : block(each.copyrightText),
        ExternalRef: each.externalRefs && Object.values(each.externalRefs[0]!).join(' '),
        PrimaryPackagePurpose: each.primaryPackagePurpose,
      });
    }
    for (const { licenseId, name, extractedText } of spdx.licenses.values()) {
      yield section({
        LicenseID: licenseId,
        ExtractedText: block(extractedText),
        LicenseName: line(name),
      });
    }
    for (const each of spdx.relationships()) {
      yield `Relationship: ${each.spdxElementId} ${each.relationshipType} ${each.relatedSpdxElement}\n`;
    }
  }
  return {
    head: ({ time, serial }) =>
      section({
        SPDXVersion: 'SPDX-2.3',
        DataLicense: 'CC0-1.0',
        SPDXID: DOCUMENT_ID,
        DocumentName: line(spdx.name),
        DocumentNamespace: serial,
        Creator: CREATOR,
        Created: time,
      }),
    body: body(),
  };
}
