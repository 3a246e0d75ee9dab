export type { AdminKey } from '../auth/authority.js';
export type { Grant, Role } from '../auth/grants.js';
export type { Principal, ReachPrincipal } from '../auth/identity.js';
export { createKey, type CreatedKey, type KeyOptions } from '../auth/keys.js';
export type { LogEntry } from '../auth/logs.js';
export type { SigningPair } from '../auth/signing-key.js';
export type { SignInOptions } from '../signin/index.js';
export type { CorsOptions } from './cors.js';
export { httpStatusOf } from './error-body.js';
export { createHandler, type Handler } from './handler.js';
export {
  createServer,
  toNodeListener,
  type NodeListener,
  type NodeOptions,
  type ServerOptions,
} from './node.js';
export type { Connection, HandlerOptions } from './options.js';
