export { Archive } from './archive.ts';
export { ArchivedStore, NEWEST, requireArchive } from './archived-store.ts';
export * from './archiver.ts';
export * from './erase.ts';
export * from './export.ts';
export * from './import.ts';
export { openShelf } from './shelf.ts';
export { findRecord, tieRecord } from './tied-records.ts';
export { writeWhole } from './whole-file.ts';
