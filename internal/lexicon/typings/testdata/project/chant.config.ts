import type { ChantConfig } from "@intentius/chant";

export default {
  lexicons: ["k8s", "aws", "azure"],
  environments: ["dev", { name: "prod" }],
  buildParams: {
    tier: { type: "string", enum: ["small", "large"], default: "small", description: "ends a comment */ early" },
    replicas: { type: "number", default: 2 },
    "odd-name": { type: "boolean", required: false },
  },
  lint: { rules: { A1: "off", B2: ["warning", {}] } },
  k8s: { profiles: { prod: { context: "prod" } } },
  aws: { profiles: { prod: { region: "eu-north-1" } } },
  azure: { profiles: { prod: { resourceGroup: "prod" } } },
  workload: { zones: ["example.com"] },
  temporal: { profiles: { local: { address: "localhost:7233" } } },
} satisfies ChantConfig;
