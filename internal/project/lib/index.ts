// The part of @intentius/chant that is written in TypeScript. The interpreter provides the rest.
export { Op, phase, activity, gate, kubectlApply, helmInstall, waitForStack, gitlabPipeline, lifecycleSnapshot, shell, teardown } from "./op";
export { getPrimaryOutput } from "./lint/post-synth";
export type { PostSynthCheck, PostSynthContext, PostSynthDiagnostic } from "./lint/post-synth";
