export { conformance, type ConformanceTest } from './conformance.js';
export { findings, projects } from './findings.js';
export { events } from './events.js';
