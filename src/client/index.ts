export { Code, TrommelError } from '../errors.js';
export { typed, type Typed } from '../engine/typed.js';
export { filter } from '../filter/template.js';
export { createClient, type Client, type ClientHandle, type ClientOptions } from './client.js';
