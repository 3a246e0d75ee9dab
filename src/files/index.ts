export type { FileRows } from './scan/file-source.js';
export type { FileReadOptions, Files } from './files.js';
export type { ColumnType } from './formats/format.js';
export type { LoadedFiles, LoadFilesOptions } from './load.js';
export { diffFiles, openFiles } from './open.js';
export type {
  DiffOptions,
  FileFormat,
  FileInput,
  FileProgress,
  FilesOptions,
  JoinOptions,
} from './options.js';
