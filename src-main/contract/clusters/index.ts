export * from './activity';
export * from './clusters';
export * from './profiles';
export * from './workers';
