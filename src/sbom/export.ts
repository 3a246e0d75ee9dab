// The three documents that are made from stored resources.
import type { Engine } from '../engine/api.js';
import { invalid } from '../errors.js';
import type { KindTypes } from '../kinds/resource.js';
import { titleOf, type Bom } from './component.js';
import { readPackages } from './read/bom.js';
import { readNotices } from './read/notices.js';
import { Reader } from './read/reader.js';
import { selectPackages } from './read/select.js';
import { readStatements } from './read/vulnerabilities.js';
import { DocumentRequest, NOTICES_SPEC, SBOM_SPEC, unsupportedFormat } from './request.js';
import type { DocumentOptions, NoticesRequest, SbomRequest } from './request.js';
import { textAt } from './values.js';
import { cycloneDxXml } from './write/cyclonedx-xml.js';
import { cycloneDxJson, cycloneDxOf } from './write/cyclonedx.js';
import { byDependency, byLicense, HTML, noticesDraft, PLAIN } from './write/notices.js';
import { spdxTagValue } from './write/spdx-tag-value.js';
import { Spdx, spdxJson } from './write/spdx.js';
import { finishDraft, type Draft } from './write/text.js';

export interface ExportedDocument {
  readonly text: string;
  /** The text in pieces, for sending a large one without joining it. */
  readonly parts: readonly string[];
  /** The name and version of its root. */
  readonly name: string;
  /** The context of its first package. */
  readonly context: { readonly type: string; readonly id: string };
}

/** Reads the packages of a request, and gives the steps that remain. */
async function start(
  engine: Engine<KindTypes>,
  request: DocumentRequest,
  options?: DocumentOptions,
) {
  const { selection } = request;
  if (!selection) {
    const field = 'spec.export_parameters';
    const message = `${field} must have package_version_uuids, project_uuid or project_name.`;
    throw invalid('INVALID_PARAMETER', message, { field });
  }
  const reader = new Reader(engine as Engine, options);
  const selected = await selectPackages(reader, selection);
  const builder = await readPackages(reader, request, selected);
  const [first] = selected.packages;
  return {
    reader,
    selected,
    builder,
    async bom(): Promise<Bom> {
      const name = request.name ?? selected.projectName ?? reader.namespace ?? 'packages';
      const bom = await reader.pace.run(builder.finish(name));
      const type = request.choice('component_type')?.replace('COMPONENT_TYPE_', '').toLowerCase();
      bom.root.type = type ?? bom.root.type ?? 'application';
      return bom;
    },
    async finish({ root }: Bom, draft: Draft): Promise<ExportedDocument> {
      const parts = await finishDraft(draft, engine.now(), reader.pace);
      let text: string | undefined;
      return {
        get text() {
          return (text ??= parts.join(''));
        },
        parts,
        name: titleOf(root),
        context: {
          type: textAt(first, 'context', 'type') ?? 'CONTEXT_TYPE_MAIN',
          id: textAt(first, 'context', 'id') ?? 'default',
        },
      };
    },
  };
}

/** Whether SPDX is asked for, and whether the standard's other form is, in place of JSON. */
function formatOf(request: DocumentRequest): { isSpdx: boolean; isJson: boolean } {
  const isSpdx = request.choice('kind') === 'SBOM_KIND_SPDX';
  const format = request.choice('format') ?? 'FORMAT_JSON';
  const other = isSpdx ? 'FORMAT_TAG_VALUE' : 'FORMAT_XML';
  if (format === 'FORMAT_JSON' || format === other) return { isSpdx, isJson: format !== other };
  const message = `spec.format of ${isSpdx ? 'SPDX' : 'CycloneDX'} must be FORMAT_JSON or ${other}, not ${format}.`;
  throw invalid('INVALID_PARAMETER', message, { field: 'spec.format' });
}

/** A bill of materials: CycloneDX 1.6 in JSON or XML, or SPDX 2.3 in JSON or tag-value. */
export async function exportSbom(
  engine: Engine<KindTypes>,
  request: SbomRequest,
  options?: DocumentOptions,
): Promise<ExportedDocument> {
  const given = new DocumentRequest(request, SBOM_SPEC);
  const { isSpdx, isJson } = formatOf(given);
  const work = await start(engine, given, options);
  const bom = await work.bom();
  const draft = isSpdx
    ? (isJson ? spdxJson : spdxTagValue)(new Spdx(bom))
    : (isJson ? cycloneDxJson : cycloneDxXml)(cycloneDxOf(bom));
  return work.finish(bom, draft);
}

/** The CycloneDX bill of materials, with the state of each vulnerability that a finding names. */
export async function exportVex(
  engine: Engine<KindTypes>,
  request: SbomRequest,
  options?: DocumentOptions,
): Promise<ExportedDocument> {
  const given = new DocumentRequest(request, SBOM_SPEC);
  const { isSpdx, isJson } = formatOf(given);
  if (isSpdx) {
    const message = 'spec.kind of a VEX document must be SBOM_KIND_CYCLONEDX.';
    throw invalid('INVALID_PARAMETER', message, { field: 'spec.kind' });
  }
  const work = await start(engine, given, options);
  const statements = await readStatements(work.reader, work.selected, work.builder);
  const bom = await work.bom();
  return work.finish(bom, (isJson ? cycloneDxJson : cycloneDxXml)(cycloneDxOf(bom, statements)));
}

/** The licences, texts and copyrights of the dependencies, in plain text or HTML. */
export async function exportNotices(
  engine: Engine<KindTypes>,
  request: NoticesRequest,
  options?: DocumentOptions,
): Promise<ExportedDocument> {
  const given = new DocumentRequest(request, NOTICES_SPEC);
  const type = given.choice('report_type');
  if (type === 'REPORT_TYPE_PDF') {
    const message = 'Trommel makes no PDF. Use REPORT_TYPE_HTML, and print that.';
    throw unsupportedFormat('spec.report_type', message);
  }
  const layout = type === 'REPORT_TYPE_HTML' ? HTML : PLAIN;
  const sections = given.choice('grouping') === 'GROUPING_DEPENDENCY' ? byDependency : byLicense;
  const work = await start(engine, given, options);
  const bom = await work.bom();
  const { packages } = work.builder;
  const dependencies = bom.components.filter((component) => !packages.has(component));
  const notices = await readNotices(work.reader, dependencies, bom.extracted);
  return work.finish(bom, noticesDraft(titleOf(bom.root), sections(notices, layout), layout));
}
