export { conformance, type ConformanceTest } from './conformance.js';
export { findings, projects } from './findings.js';
