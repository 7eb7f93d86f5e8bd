/** Where the server is, within the extension for a platform. */
export function bundledServer(platform: string = process.platform): string {
  return platform === "win32" ? "server/wattle.exe" : "server/wattle";
}
