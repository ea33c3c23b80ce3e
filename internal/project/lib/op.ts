// Ops: named sequences of phases, which `cantor run` carries out.
import { createResource } from "@intentius/chant/runtime";

/** How long a step may take, and how often it is tried. */
export type Profile = "fastIdempotent" | "longInfra" | "k8sWait" | "argoSync" | "humanGate" | "policyCheck";

export interface ActivityStep {
  kind: "activity";
  fn: string;
  args?: Record<string, unknown>;
  profile?: Profile;
  /** Records the dotted path `from` of the step's result under `name`. */
  outcomeAttribute?: { name: string; from?: string };
  /** Replaces the profile's time for one attempt, as in "90s". */
  timeout?: string;
  /** Replaces the profile's number of attempts and first wait. */
  retry?: { attempts?: number; wait?: string };
}

export interface GateOptions {
  timeout?: string;
  description?: string;
}

export interface GateStep extends GateOptions {
  kind: "gate";
  signalName: string;
}

export type StepDefinition = ActivityStep | GateStep;

export interface PhaseDefinition {
  name: string;
  steps: StepDefinition[];
  parallel?: boolean;
}

export interface OpConfig {
  name: string;
  overview: string;
  phases: PhaseDefinition[];
  /** Run last to first after a failure. */
  onFailure?: PhaseDefinition[];
  /** Names of other Ops. */
  depends?: string[];
  /** Cron text. `cantor worker` registers it with Temporal. */
  schedule?: string;
  taskQueue?: string;
  namespace?: string;
  searchAttributes?: Record<string, string>;
}

export interface OpResource {
  readonly entityType: string;
  readonly lexicon: string;
  readonly props: OpConfig;
}

export interface StepOptions {
  profile?: Profile;
  [option: string]: unknown;
}

const OpClass = createResource("Chant::Op", "chant", {}) as unknown as new (config: OpConfig) => OpResource;

export function Op(config: OpConfig): OpResource {
  return new OpClass(config);
}

export function phase(name: string, steps: StepDefinition[], options?: { parallel?: boolean }): PhaseDefinition {
  return options?.parallel ? { name, steps, parallel: true } : { name, steps };
}

export function activity(fn: string, args?: Record<string, unknown>, profile?: Profile): ActivityStep {
  return { kind: "activity", fn, ...(args && Object.keys(args).length > 0 ? { args } : {}), ...(profile ? { profile } : {}) };
}

/** Stops the run until somebody approves with `cantor run signal`. */
export function gate(signalName: string, options?: GateOptions): GateStep {
  return { kind: "gate", signalName, ...options };
}

function step(fn: string, named: Record<string, unknown>, options: StepOptions | undefined, usual?: Profile): ActivityStep {
  const { profile, ...rest }: StepOptions = options ?? {};
  return activity(fn, { ...named, ...rest }, profile ?? usual);
}

export const build = (path: string, options?: StepOptions): ActivityStep => step("chantBuild", { path }, options);
export const shell = (cmd: string, options?: StepOptions): ActivityStep => step("shellCmd", { cmd }, options);
export const teardown = (path: string): ActivityStep => activity("chantTeardown", { path }, "longInfra");
export const lifecycleSnapshot = (env: string): ActivityStep => activity("lifecycleSnapshot", { env });
export const lifecyclePlan = (env: string, options?: StepOptions): ActivityStep => step("lifecycleDiff", { env, live: true }, options);
export const httpCheck = (url: string, options?: StepOptions): ActivityStep => step("httpCheck", { url }, options, "fastIdempotent");

export function policyGate(options?: { path?: string; env?: string }): ActivityStep {
  return activity("policyGate", { path: options?.path ?? ".", ...(options?.env ? { env: options.env } : {}) }, "policyCheck");
}

export const kubectlApply = (manifest: string, options?: StepOptions): ActivityStep => step("kubectlApply", { manifest }, options, "longInfra");
export const kubectlDelete = (manifest: string, options?: StepOptions): ActivityStep => step("kubectlDelete", { manifest }, options, "longInfra");
export const waitForStack = (name: string, options?: StepOptions): ActivityStep => step("waitForStack", { name }, options, "k8sWait");
export const waitForReady = (kind: string, name: string, options?: StepOptions): ActivityStep => step("waitForReady", { kind, name }, options, "k8sWait");

export const awsApply = (templatePath: string, options?: StepOptions): ActivityStep => step("awsApply", { templatePath }, options, "longInfra");
export const awsDelete = (templatePath: string, options?: StepOptions): ActivityStep => step("awsDelete", { templatePath }, options, "longInfra");
/** Copies a folder to the bucket that the option bucket names, or the output that bucketOutput names. */
export const s3Sync = (folder: string, options?: StepOptions): ActivityStep => step("s3Sync", { folder }, options, "longInfra");
export const azApply = (templatePath: string, options?: StepOptions): ActivityStep => step("azApply", { templatePath }, options, "longInfra");
export const azDelete = (templatePath: string, options?: StepOptions): ActivityStep => step("azDelete", { templatePath }, options, "longInfra");
export const azGroupEnsure = (resourceGroup: string, options?: StepOptions): ActivityStep => step("azGroupEnsure", { resourceGroup }, options, "fastIdempotent");
export const azGroupDelete = (resourceGroup: string, options?: StepOptions): ActivityStep => step("azGroupDelete", { resourceGroup }, options, "fastIdempotent");

// cantor lacks the steps below. A project that holds them builds, and `cantor run` refuses the Op.
export const helmInstall = (name: string, chart: string, options?: StepOptions): ActivityStep => step("helmInstall", { name, chart }, options, "longInfra");
export const gitlabPipeline = (name: string, options?: StepOptions): ActivityStep => step("gitlabPipeline", { name }, options, "longInfra");
export const k3dUp = (name: string, options?: StepOptions): ActivityStep => step("k3dUp", { name }, options, "longInfra");
export const k3dDown = (name: string, options?: StepOptions): ActivityStep => step("k3dDown", { name }, options, "fastIdempotent");
export const gcpApply = (manifestPath: string, options?: StepOptions): ActivityStep => step("gcpApply", { manifestPath }, options, "longInfra");
export const gcpDelete = (manifestPath: string, options?: StepOptions): ActivityStep => step("gcpDelete", { manifestPath }, options, "longInfra");
export const flociUp = (options?: StepOptions): ActivityStep => step("flociUp", {}, options, "longInfra");
export const flociAzUp = (options?: StepOptions): ActivityStep => step("flociAzUp", {}, options, "longInfra");
export const flociGcpUp = (options?: StepOptions): ActivityStep => step("flociGcpUp", {}, options, "longInfra");
export const flociDown = (options?: StepOptions): ActivityStep => step("flociDown", {}, options, "fastIdempotent");
export const flociAzDown = (options?: StepOptions): ActivityStep => step("flociAzDown", {}, options, "fastIdempotent");
export const flociGcpDown = (options?: StepOptions): ActivityStep => step("flociGcpDown", {}, options, "fastIdempotent");

interface ReadyMadeConfig {
  name: string;
  env: string;
  taskQueue?: string;
}

export interface ScheduleDefinition {
  scheduleId: string;
  spec: { cronExpressions: string[] };
  action: { workflowType: string; taskQueue: string };
}

/** The file exports `op` as its default. */
export interface ReadyMadeOp {
  op: OpResource;
  schedule?: ScheduleDefinition;
}

function readyMade(config: ReadyMadeConfig & { schedule?: string }, overview: string, phases: PhaseDefinition[], onFailure?: PhaseDefinition[]): ReadyMadeOp {
  const { name, env, schedule, taskQueue = name } = config;
  const op = Op({ name, overview, taskQueue, searchAttributes: { Env: env }, phases, onFailure, schedule });
  if (schedule === undefined) return { op };
  return { op, schedule: { scheduleId: `${name}-schedule`, spec: { cronExpressions: [schedule] }, action: { workflowType: "cantorOp", taskQueue } } };
}

function diff(env: string, live: boolean): ActivityStep {
  return { ...activity("lifecycleDiff", { env, live }), outcomeAttribute: { name: "Drift", from: "drifted" } };
}

export interface ApplyOpConfig extends ReadyMadeConfig {
  target?: "kubectl" | "kustomize" | "cloudformation" | "arm";
  output?: string;
  path?: string;
  delete?: "never" | "owned-only" | "gated";
  gate?: GateOptions & { signalName?: string };
  compensate?: boolean | { command?: string };
  forceConflicts?: boolean;
  allowDataLoss?: boolean;
}

/** Builds, plans, waits for approval if asked to, and applies. */
export function ApplyOp(config: ApplyOpConfig): ReadyMadeOp {
  const { name, env, target = "kubectl", path = ".", delete: deleteMode = "never", forceConflicts, allowDataLoss } = config;
  const output = config.output ?? (target === "kubectl" || target === "kustomize" ? "dist" : "template.json");
  const phases = [phase("Build", [build(path)]), phase("Plan", [diff(env, true)])];
  if (config.gate || deleteMode === "gated") {
    const { signalName = `approve-${name}`, ...options }: GateOptions & { signalName?: string } = config.gate ?? {};
    phases.push(phase("Approve", [gate(signalName, options)]));
  }
  phases.push(phase("Apply", [activity("nativeApply", { target, env, output, deleteMode, forceConflicts, allowDataLoss }, "longInfra")]));

  const compensate = config.compensate ?? deleteMode !== "never";
  const command = typeof compensate === "object" ? compensate.command : undefined;
  const rollback = phase("Rollback", [activity("compensateApply", { target, env, command })]);
  return readyMade(config, `Apply source to ${env}`, phases, compensate ? [rollback] : undefined);
}

export interface WatchOpConfig extends ReadyMadeConfig {
  schedule: string;
  live?: boolean;
}

/** Records a snapshot and reports drift. */
export function WatchOp(config: WatchOpConfig): ReadyMadeOp {
  const { env, live = true } = config;
  if (!config.schedule) throw new Error('WatchOp needs a schedule, such as "*/15 * * * *"');
  return readyMade(config, `Watch ${env} for drift`, [phase("Snapshot", [lifecycleSnapshot(env)]), phase("Diff", [diff(env, live)])]);
}

export interface ReconcileOpConfig extends ReadyMadeConfig {
  schedule?: string;
  onDrift?: "pull-request" | "issue" | "report";
  scope?: { owned?: boolean };
}

/** Turns drift into source edits on a new branch, and opens a pull request. */
export function ReconcileOp(config: ReconcileOpConfig): ReadyMadeOp {
  const { env, onDrift: mode = "pull-request" } = config;
  return readyMade(config, `Bring drift in ${env} back to source`, [
    phase("Snapshot", [lifecycleSnapshot(env)]),
    phase("Plan", [diff(env, true)]),
    phase("Reconcile", [activity("reconcilePr", { env, mode, owned: config.scope?.owned ?? false })]),
  ]);
}
