import type { TemporalChantConfig } from "./lexicon-temporal";

export interface BuildParam {
  type: "string" | "number" | "boolean";
  default?: string | number | boolean;
  enum?: readonly (string | number | boolean)[];
  /** The environment variable that sets it. */
  env?: string;
  required?: boolean;
  description?: string;
}

type Level = "off" | "info" | "warning" | "error";
type Rules = Record<string, Level | readonly [Level, object?]>;

export interface LintConfig {
  extends?: readonly string[];
  rules?: Rules;
  overrides?: readonly { files: readonly string[]; rules: Rules }[];
  /** Files that export checks. A finding of severity error fails the build. */
  policies?: readonly string[];
  /** Not run. */
  plugins?: readonly string[];
}

/** Each lexicon that the project uses adds its own keys. */
export interface LexiconSettings {}

/** What an entry of stacks has in place of the environment's profile. */
export interface StackSettings {
  /** The CloudFormation stack. By default, the entry's name. */
  stack?: string;
  region?: string;
  profile?: string;
  templateBucket?: string;
  nestedChangeSets?: boolean;
  context?: string;
  namespace?: string;
  subscription?: string;
  resourceGroup?: string;
  location?: string;
  endpoint?: string;
  parameters?: Record<string, unknown>;
}

/** The value of chant.config.ts. */
export interface ChantConfig extends LexiconSettings {
  /** By default, those that source imports. */
  lexicons?: readonly string[];
  /** The folder to build, if the command names none. */
  sourceDir?: string;
  /** Folders that are built and deployed separately. Each may have settings of its own, and in profiles some for one environment. */
  stacks?: readonly (StackSettings & { name: string; src: string; profiles?: Record<string, StackSettings> })[];
  /** If given, no other environment can be selected. */
  environments?: readonly (string | { name: string; endpoint?: string })[];
  /** The markers that prove a live resource ours. Without a stack there are none. */
  ownership?: { stack?: string; env?: string; enabled?: boolean };
  /** Read as params from @intentius/chant/params. Run cantor update after changing them. */
  buildParams?: Record<string, BuildParam>;
  build?: {
    allowEnv?: readonly string[];
    /** Links and folders in the source folder that are no part of this project, from its root. */
    notSource?: readonly string[];
    [other: string]: unknown;
  };
  lint?: LintConfig;
  release?: { autoRecord?: boolean };
  temporal?: TemporalChantConfig;
  /** Accepted and not used. */
  capabilities?: unknown;
  /** Accepted and not used. */
  sbom?: unknown;
  /** Accepted and not used. */
  signing?: unknown;
  /** Accepted and not used. */
  vulnPolicy?: unknown;
}
