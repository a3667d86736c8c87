export * from './host.ts';
export * from './models.ts';
export { noticeQueue, openNoticeQueue } from './notices.ts';
export { HttpError } from './problems.ts';
export * from './seal.ts';
export * from './secrets.ts';
export * from './serve.ts';
export * from './settings.ts';
