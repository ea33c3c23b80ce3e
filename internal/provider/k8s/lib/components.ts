// Steps of a component that deploys to Kubernetes.
interface ApplyOptions {
  /** The unit's ownership stack, for labels, field manager, prune and status. */
  stack?: string;
  context?: string;
  namespace?: string;
  delete?: "never" | "owned-only";
  /** Why this step has no rollback. */
  noRollback?: string;
}

export interface KubectlApplyInput extends ApplyOptions {
  manifest: string;
}

export interface KustomizeApplyInput extends ApplyOptions {
  dir: string;
}

export interface FluxReconcileInput extends KubectlApplyInput {
  intervalMs?: number;
}

export interface ArgoAppInput extends FluxReconcileInput {
  server?: string;
  authToken?: string;
  insecure?: boolean;
}

export const kubectlApply = (input: KubectlApplyInput): { kind: string } & KubectlApplyInput => ({ kind: "kubectl-apply", ...input });

// cantor lacks the steps below. A project that holds them builds, and `cantor run` refuses the component.
export const kustomizeApply = (input: KustomizeApplyInput): { kind: string } & KustomizeApplyInput => ({ kind: "kustomize-apply", ...input });
export const fluxReconcile = (input: FluxReconcileInput): { kind: string } & FluxReconcileInput => ({ kind: "flux-reconcile", ...input });
export const argoApp = (input: ArgoAppInput): { kind: string } & ArgoAppInput => ({ kind: "argo-app", ...input });
