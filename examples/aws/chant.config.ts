import { env } from "@intentius/chant";

const stage = env("staging");

export default {
  lexicons: ["aws"],
  sourceDir: "src",
  environments: ["staging", "prod"],
  ownership: { stack: "uploads" },
  stacks: [
    { name: "data", src: "src/data", stack: `uploads-${stage}-data` },
    { name: "worker", src: "src/worker", stack: `uploads-${stage}-worker` },
  ],
  aws: {
    profiles: {
      // Name a bucket of your own, in the stacks' region. The function's code goes there.
      staging: { templateBucket: "uploads-artifacts" },
      prod: { templateBucket: "uploads-artifacts", parameters: { retentionDays: 365 } },
    },
  },
};
