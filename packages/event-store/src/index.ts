export * from './address.ts';
export * from './connection.ts';
export * from './durability.ts';
export * from './hash.ts';
export * from './keys.ts';
export * from './memory-store.ts';
export * from './redis-store.ts';
export { TAG_QUERY } from './scripts.ts';
export * from './store.ts';
