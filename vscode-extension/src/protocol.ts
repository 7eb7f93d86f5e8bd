// What Wattle's server has beyond the standard protocol. docs/editor.md describes it.
import { type Command, type Location, RequestType, type TextDocumentPositionParams } from "vscode-languageclient/node";

export const previewCommand = "wattle.previewPass";

/** Passes on a module. One with no revision is for the latest text. */
export interface Target {
  uri: string;
  revision?: number;
  module?: number;
  /** With commas between several. */
  pass?: string;
  closedWorld?: boolean;
}

export interface PreviewReply {
  title: string;
  preview: string;
  /** Comes with a change that is too large for the diff editor. */
  diff?: string;
  apply: Command;
}

export interface Pass {
  name: string;
  flag: string;
  doc: string;
  conversion: boolean;
}

export interface ModuleStatus {
  module: number;
  profile: string;
  closedWorld: boolean;
  trapsNeverHappen: boolean;
  passes: Pass[];
}

export interface Row {
  kind: "pass" | "changes" | "obstacles" | "finding" | "reason";
  label: string;
  description?: string;
  location?: Location;
  preview?: Target;
  children?: Target;
}

export const statusRequest = new RequestType<TextDocumentPositionParams, ModuleStatus | null, void>("wattle/status");
export const gainRequest = new RequestType<Target, Row[], void>("wattle/gain");
export const findingsRequest = new RequestType<Target, Row[], void>("wattle/findings");
export const buildRequest = new RequestType<Target, string, void>("wattle/build");
