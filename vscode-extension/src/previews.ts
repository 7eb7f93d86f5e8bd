import * as vscode from "vscode";
import { type Command, ExecuteCommandRequest, TextDocumentContentRequest } from "vscode-languageclient/node";
import { allTabs, binaryScheme, debounced, same } from "./documents.ts";
import { isOvertaken, messageOf } from "./failures.ts";
import { type PreviewReply, previewCommand, type Target } from "./protocol.ts";
import { activeResult, isResultDiff, resultOf, type Results, resultScheme } from "./results.ts";
import type { Server } from "./server.ts";

/** What to show: all of a target's passes, or the one with a number, against the result of those before it. */
interface Subject {
  target: Target;
  step?: number;
}

interface Content {
  title: string;
  /** Unless this is the source. */
  before?: string;
  after: string;
  /** Whether `after` is a unified diff, which is shown alone. */
  unified?: boolean;
  apply?: Command;
}

interface Preview extends Subject {
  source: vscode.Uri;
  content: Content;
  left: vscode.Uri;
  right: vscode.Uri;
  /** A tab keeps the title that it opened with. */
  tabTitle: string;
  /** Whether the source has changed since the content was asked for. */
  behind: boolean;
  applying?: boolean;
  following?: vscode.CancellationTokenSource;
}

/** Shows previews in the diff editor, and keeps each up with its source until it is closed. */
export class Previews {
  private readonly open = new Map<string, Preview>();
  private readonly catchUpSoon = debounced(() => {
    for (const preview of this.open.values()) void (preview.behind ? this.follow(preview) : this.retitle(preview));
  });

  constructor(
    private readonly server: Server,
    private readonly results: Results,
  ) {}

  listen(): vscode.Disposable[] {
    return [
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0) this.outdate((preview) => same(preview.source, document.uri));
      }),
      this.server.onDidReconfigure(() => this.outdate(() => true)),
      this.server.onDidStart(() => {
        // A command means something only to the process that made it.
        for (const preview of this.open.values()) delete preview.content.apply;
      }),
      vscode.window.onDidChangeActiveTextEditor(this.catchUpSoon),
      vscode.window.tabGroups.onDidChangeTabs(({ closed }) => {
        closed.forEach((tab) => this.closed(tab));
        this.catchUpSoon();
      }),
    ];
  }

  async show(target: Target, step?: number): Promise<void> {
    const subject = { target: { ...target, revision: undefined }, step };
    const source = await vscode.workspace.openTextDocument(vscode.Uri.parse(target.uri));
    const { version } = source;
    const content = await this.compute(subject);
    const earlier = [...this.open.values()].find((other) => other.tabTitle === content.title && same(other.source, source.uri));
    await this.display(subject, source.uri, content, earlier);
    if (source.version !== version) this.outdate((preview) => same(preview.source, source.uri));
  }

  async step(by: number, uri?: vscode.Uri): Promise<void> {
    const shown = this.find(uri);
    if (shown?.step === undefined || !hasStep(shown, by)) return;
    const next = { target: shown.target, step: shown.step + by };
    await this.display(next, shown.source, await this.compute(next), shown);
  }

  async apply(uri?: vscode.Uri): Promise<void> {
    const shown = this.find(uri);
    if (!shown || shown.applying) return; // a double click applies once
    const { apply } = shown.content;
    if (!apply) throw new Error("This preview is out of date, so nothing was applied.");
    shown.applying = true;
    try {
      await (await this.server.running()).sendRequest(ExecuteCommandRequest.type, apply);
      await this.discard(shown.right);
    } finally {
      shown.applying = false;
    }
  }

  async discard(uri?: vscode.Uri): Promise<void> {
    const right = uri ?? activeResult();
    const source = this.find(right)?.source;
    const [tab] = tabsOf(right);
    if (!tab) return;
    const back = source ?? (isResultDiff(tab.input) ? tab.input.original : undefined);
    // The source comes first: closing the last view of unsaved text would ask to save it.
    if (back && back.scheme !== resultScheme) await vscode.window.showTextDocument(back, { viewColumn: tab.group.viewColumn });
    await vscode.window.tabGroups.close(tabsOf(right));
  }

  /** A button names its preview. The command palette does not, and means the active one. */
  private find(uri = activeResult()): Preview | undefined {
    return uri && this.open.get(uri.path);
  }

  private async compute({ target, step }: Subject, token?: vscode.CancellationToken): Promise<Content> {
    const client = await this.server.running();
    const run = async (passes: string[]): Promise<Content> => {
      const command = { command: previewCommand, arguments: [{ ...target, pass: passes.join(","), lastStep: step !== undefined }] };
      const { title, preview, diff, apply }: PreviewReply = await client.sendRequest(ExecuteCommandRequest.type, command, token);
      if (diff) return { title, after: diff, unified: true, apply };
      const { text } = await client.sendRequest(TextDocumentContentRequest.type, { uri: preview }, token);
      return { title, after: text, apply };
    };
    const passes = passesOf(target);
    if (step === undefined) return run(passes);
    const before = step > 0 ? (await run(passes.slice(0, step))).after : undefined;
    const content = await run(passes.slice(0, step + 1));
    return { ...content, before, title: `${step + 1}/${passes.length} ${content.title}` };
  }

  private async display({ target, step }: Subject, source: vscode.Uri, content: Content, replaced?: Preview, preserveFocus = false) {
    const left = content.before === undefined ? source : this.results.add(source, content.before);
    const right = this.results.add(source, content.after, content.unified);
    const viewColumn = tabsOf(replaced?.right)[0]?.group.viewColumn;
    if (replaced) this.open.delete(replaced.right.path);
    this.open.set(right.path, { target, step, source, content, left, right, tabTitle: content.title, behind: false });
    this.showButtons();
    // A transient tab would replace the source's own, if that is transient too.
    const options = { preview: false, viewColumn, preserveFocus };
    if (content.unified) await vscode.commands.executeCommand("vscode.open", right, options, content.title);
    else await vscode.commands.executeCommand("vscode.diff", left, right, content.title, options);
    await vscode.window.tabGroups.close(tabsOf(replaced?.right), true);
  }

  private showButtons(): void {
    const buttons: Record<string, (preview: Preview) => boolean> = {
      applicable: (preview) => preview.source.scheme !== binaryScheme,
      withPrevious: (preview) => hasStep(preview, -1),
      withNext: (preview) => hasStep(preview, 1),
    };
    for (const [key, wanted] of Object.entries(buttons)) {
      const paths = [...this.open.values()].filter(wanted).map((preview) => preview.right.path);
      void vscode.commands.executeCommand("setContext", `wattle.previews.${key}`, paths);
    }
  }

  private outdate(affected: (preview: Preview) => boolean): void {
    for (const preview of [...this.open.values()].filter(affected)) {
      preview.behind = true;
      preview.following?.cancel();
      this.catchUpSoon();
    }
  }

  /** A preview that nobody can see waits until they can. */
  private async follow(preview: Preview): Promise<void> {
    if (preview.applying || !tabsOf(preview.right).some((tab) => tab.isActive)) return;
    const { token } = (preview.following = new vscode.CancellationTokenSource());
    let content: Content;
    preview.behind = false;
    try {
      content = await this.compute(preview, token);
    } catch (error) {
      if (isOvertaken(error)) return;
      content = { ...preview.content, apply: undefined, title: `Out of date: ${messageOf(error)}` };
    }
    if (token.isCancellationRequested || !this.open.has(preview.right.path)) return;
    if (content.unified !== preview.content.unified) return this.display(preview, preview.source, content, preview, true);
    preview.content = content;
    this.results.replace(preview.right, content.after);
    if (content.before !== undefined) this.results.replace(preview.left, content.before);
    await this.retitle(preview);
  }

  /** Only a new tab can have a new title, so this waits while the user is editing in the old one. */
  private async retitle(preview: Preview): Promise<void> {
    const tab = tabsOf(preview.right).find(({ isActive }) => isActive);
    if (!tab || preview.tabTitle === preview.content.title) return;
    if (tab.group.isActive && same(vscode.window.activeTextEditor?.document.uri, preview.source)) {
      vscode.window.setStatusBarMessage(preview.content.title.replaceAll("$(", "\\$("), 5000);
    } else {
      await this.display(preview, preview.source, preview.content, preview, !tab.group.isActive);
    }
  }

  private closed(tab: vscode.Tab): void {
    const right = resultOf(tab);
    if (!right || tabsOf(right).length > 0) return;
    this.open.get(right.path)?.following?.cancel();
    this.open.delete(right.path);
    this.results.forget(right);
    if (isResultDiff(tab.input)) this.results.forget(tab.input.original);
  }
}

function passesOf(target: Target): string[] {
  return (target.pass ?? "").split(",");
}

function hasStep({ target, step }: Subject, by: number): boolean {
  return step !== undefined && passesOf(target)[step + by] !== undefined;
}

function tabsOf(right?: vscode.Uri): vscode.Tab[] {
  return right ? allTabs().filter((tab) => same(resultOf(tab), right)) : [];
}
