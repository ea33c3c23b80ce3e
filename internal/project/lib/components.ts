// Components: units of release, which `cantor run --components` deploys in the order of their dependencies.
export { gate } from "./op";

export interface Step {
  kind: string;
}

export interface Phase {
  phase: string;
  steps: (Step | Phase | ({ kind: string } & Record<string, unknown>))[];
  parallel?: boolean;
  onFailure?: Phase[];
}

export interface Component {
  name: string;
  dependsOn: string[];
  deploy: Phase[];
  verify?: Phase[];
  rollback?: Phase[];
  build?: Record<string, unknown>;
  archetype?: "infra" | "service" | "producer-library";
  enabled?: boolean;
  /** The entities that stand for it in `components status`. */
  liveNames?: string[];
}

export interface StackOutputReference {
  stackOutput: { stack: string; name: string };
}

/** Text, an output of another component, or "@Phase.field" for a result of an earlier phase. */
export type Wiring = string | StackOutputReference;

export function phase(name: string, steps: Phase["steps"], options?: { parallel?: boolean }): Phase {
  return options?.parallel ? { phase: name, steps, parallel: true } : { phase: name, steps };
}

export function stackOutput(stack: string, name: string): StackOutputReference {
  return { stackOutput: { stack, name } };
}

export interface ShellInput {
  cmd: string;
  /** Why no other step will do. */
  reason: string;
  cwd?: string;
  env?: Record<string, Wiring>;
}

export function shell(input: ShellInput): Step & ShellInput {
  return { kind: "shell", ...input };
}
