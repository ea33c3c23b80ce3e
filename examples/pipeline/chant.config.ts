export default {
  lexicons: ["k8s"],
  sourceDir: "src",
  environments: ["prod"],
  ownership: { stack: "pipeline", env: "prod" },
  buildParams: {
    version: { type: "string", default: "1.0.0", description: "The image tag to release" },
  },
};
