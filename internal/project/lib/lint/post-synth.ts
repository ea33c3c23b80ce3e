// What a project's policies are written against.

export type Severity = "error" | "warning" | "info";

/** A lexicon's output: its text, or its main text and the files beside it. */
export type SerializerOutput = string | SerializerResult;

export interface SerializerResult {
  primary: string;
  files?: Record<string, string>;
}

/** An exported resource, parameter, output or marker, with its props as written. */
export interface PolicyEntity {
  entityType: string;
  lexicon: string;
  props?: any;
}

export interface PostSynthContext {
  outputs: Map<string, SerializerOutput>;
  entities: Map<string, PolicyEntity>;
  env?: string;
  buildResult: {
    outputs: Map<string, SerializerOutput>;
    entities: Map<string, PolicyEntity>;
    warnings: string[];
    errors: unknown[];
    sourceFileCount: number;
  };
}

export interface PostSynthDiagnostic {
  checkId: string;
  severity: Severity;
  message: string;
  entity?: string;
  lexicon?: string;
}

export interface PostSynthCheck {
  id: string;
  description: string;
  check(ctx: PostSynthContext): PostSynthDiagnostic[];
}

/** Returns the main text of an output. */
export function getPrimaryOutput(output: SerializerOutput): string {
  return typeof output === "string" ? output : output.primary;
}
