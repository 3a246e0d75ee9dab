/** The compiled kernel. scripts/build-kernel.js writes the module that this declares. */
export declare const KERNEL_BASE64: string;
