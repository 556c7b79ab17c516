export * from './csv';
export * from './history';
export * from './packing';
export * from './reused-ids';
export * from './weeks';
