import { Op, build, gate, kubectlApply, phase, shell } from "@intentius/chant/op";

const next = "dist/next.yaml";
const lastGood = "dist/last-good.yaml";

// With a stack of its own named, a manifest is the whole truth: what it lacks is pruned.
const apply = (manifest: string) => kubectlApply(manifest, { stack: "pipeline", deleteMode: "owned-only" });

export default Op({
  name: "deploy",
  overview: "Plan, approve, apply with prune, and roll back if the smoke test fails",
  phases: [
    phase("Build", [build(".", { output: next })]),
    // The gate shows the plan of the apply that follows it.
    phase("Approve", [gate("approve-deploy", { timeout: "24h", description: "Release to production" })]),
    phase("Apply", [apply(next)]),
    phase("Verify", [{ ...shell("sh smoke-test.sh"), retry: { attempts: 2, wait: "1s" } }]),
    phase("Keep", [shell(`cp ${next} ${lastGood}`)]),
  ],
  onFailure: [phase("Rollback", [apply(lastGood)])],
});
