// The Optimizations view: each pass with its gain, and under it its findings.
import path from "node:path";
import * as vscode from "vscode";
import { isOvertaken, messageOf } from "./failures.ts";
import type { Focus, Module } from "./focus.ts";
import { findingsRequest, gainRequest, type Pass, previewCommand, type Row } from "./protocol.ts";
import type { Server } from "./server.ts";

interface Node {
  /** The same from one update to the next, so that what is expanded stays so. */
  id: string;
  row: Row;
  pass?: Pass;
  /** The same pass in a closed world. */
  closed?: Row;
}

const icons = {
  pass: new vscode.ThemeIcon("diff", new vscode.ThemeColor("charts.green")),
  closed: new vscode.ThemeIcon("lock", new vscode.ThemeColor("charts.yellow")),
  idle: new vscode.ThemeIcon("dash", new vscode.ThemeColor("disabledForeground")),
  changes: new vscode.ThemeIcon("check"),
  obstacles: new vscode.ThemeIcon("circle-slash"),
  finding: undefined,
  reason: new vscode.ThemeIcon("arrow-small-right"),
};

export class Optimizations implements vscode.TreeDataProvider<Node> {
  private readonly changed = new vscode.EventEmitter<Node | undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView("wattle.optimizations", { treeDataProvider: this, showCollapseAll: true });
  private roots: Node[] = [];
  private shown: Module | undefined;
  private work = new vscode.CancellationTokenSource();

  constructor(
    private readonly server: Server,
    private readonly focus: Focus,
  ) {}

  listen(): vscode.Disposable[] {
    return [this.view, this.view.onDidChangeVisibility(() => this.update()), this.focus.onDidChange(() => this.update())];
  }

  /** Nothing is computed while the view is hidden. Gains stay on show until newer ones replace them. */
  private async update(): Promise<void> {
    const { module } = this.focus;
    this.work.cancel();
    if (!this.view.visible) return;
    const { token } = (this.work = new vscode.CancellationTokenSource());
    if (module?.document !== this.shown?.document || module?.module !== this.shown?.module || this.roots.length === 0) {
      this.reset(module);
    }
    if (!module) return;
    try {
      await vscode.window.withProgress({ location: { viewId: "wattle.optimizations" } }, () => this.measure(module, token));
    } catch (error) {
      if (token.isCancellationRequested || isOvertaken(error)) return;
      this.reset(undefined);
      this.view.message = messageOf(error);
    }
  }

  private reset(module: Module | undefined): void {
    const passes = module?.passes.filter((pass) => !pass.conversion) ?? [];
    this.roots = passes.map((pass) => ({
      id: pass.name,
      pass,
      row: { kind: "pass", label: pass.flag, description: "…", preview: module && { ...module.target, pass: pass.name } },
    }));
    this.shown = module;
    this.view.message = undefined;
    this.view.description = module && path.posix.basename(module.document.uri.path);
    this.changed.fire(undefined);
  }

  private async measure(module: Module, token: vscode.CancellationToken): Promise<void> {
    const client = await this.server.running();
    for (const node of this.roots) {
      // oxlint-disable-next-line no-await-in-loop -- one at a time, so that an edit leaves little to cancel
      const [own, closed] = await client.sendRequest(gainRequest, { ...module.target, pass: node.id }, token);
      if (token.isCancellationRequested || !own) return;
      this.changed.fire(Object.assign(node, { row: own, closed }));
    }
  }

  async getChildren(parent?: Node): Promise<Node[]> {
    // -O is measured last, since it takes longest, but stands first.
    if (!parent) return [...this.roots.slice(-1), ...this.roots.slice(0, -1)];
    const rows = parent.closed ? [parent.closed] : [];
    try {
      if (parent.row.children) rows.push(...(await (await this.server.running()).sendRequest(findingsRequest, parent.row.children)));
    } catch (error) {
      if (!isOvertaken(error)) rows.push({ kind: "reason", label: messageOf(error) });
    }
    return rows.map((row, n) => ({ id: `${parent.id}/${row.kind}${n}`, row }));
  }

  getTreeItem({ id, row, pass, closed }: Node): vscode.TreeItem {
    const { Collapsed, None } = vscode.TreeItemCollapsibleState;
    const item = new vscode.TreeItem(row.label, row.children || closed ? Collapsed : None);
    // A pass that can do nothing in an open world stands for what it does in a closed one.
    const onlyClosed = row.preview ? undefined : closed;
    const preview = row.preview ?? onlyClosed?.preview;
    item.id = id;
    item.description = onlyClosed ? onlyClosed.description?.replace(/, |$/, " in a closed world$&") : row.description;
    item.tooltip = [row.label, item.description, pass?.doc].filter(Boolean).join("\n");
    item.iconPath = row.kind === "pass" ? icons[preview ? (preview.closedWorld ? "closed" : "pass") : "idle"] : icons[row.kind];
    if (preview) item.command = { title: "Preview", command: previewCommand, arguments: [preview] };
    if (row.location) {
      const { start, end } = row.location.range;
      const selection = new vscode.Range(start.line, start.character, end.line, end.character);
      item.command = { title: "Go to", command: "vscode.open", arguments: [vscode.Uri.parse(row.location.uri), { selection }] };
    }
    return item;
  }
}
