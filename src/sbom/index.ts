export { exportNotices, exportSbom, exportVex, type ExportedDocument } from './export.js';
export {
  deleteImport,
  importSbom,
  type ImportOptions,
  type ImportTarget,
} from './import/import.js';
export type {
  DocumentOptions,
  ExportParameters,
  NoticesRequest,
  RequestMeta,
  SbomRequest,
  SelectionSpec,
} from './request.js';
