import path from "node:path";

export const extensionRoot = path.resolve(import.meta.dirname, "..");
export const checkoutRoot = path.dirname(extensionRoot);

export function vsix(target = `${process.platform}-${process.arch}`): string {
  return path.join(extensionRoot, `wattle-${target}.vsix`);
}
