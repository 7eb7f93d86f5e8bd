import path from "node:path";

export const extensionRoot = path.resolve(import.meta.dirname, "..");
export const checkoutRoot = path.dirname(extensionRoot);

export const target = `${process.platform}-${process.arch}`;
export const vsix = path.join(extensionRoot, `wattle-${target}.vsix`);
