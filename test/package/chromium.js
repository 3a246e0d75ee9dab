import { chromium } from 'playwright-core';
import { findProgram, reportMissing } from '../support/programs.js';

const executablePath = process.env.TROMMEL_CHROMIUM ?? findProgram('chromium', 'chromium-browser');

/** Whether there is a browser to test `what` with; if not, reports it. */
export function hasChromium(what) {
  if (!executablePath) reportMissing(what, 'there is no chromium on PATH or in TROMMEL_CHROMIUM');
  return executablePath !== undefined;
}

/** A headless browser that can reach nothing but this machine. */
export function launchChromium() {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
  ];
  return chromium.launch({ executablePath, args });
}
