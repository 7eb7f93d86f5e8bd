/** Where the server is, within the extension. */
export const bundledServer = process.platform === "win32" ? "server/wattle.exe" : "server/wattle";
