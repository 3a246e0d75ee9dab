export type { FileRows } from './scan/file-source.js';
export { openFiles, type FileReadOptions, type Files } from './files.js';
export type { LoadedFiles, LoadFilesOptions } from './load.js';
export type { FileFormat, FileInput, FileProgress, FilesOptions } from './options.js';
