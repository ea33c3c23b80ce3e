export default {
  lexicons: ["k8s"],
  sourceDir: "src",
  environments: ["staging", "prod"],
  ownership: { stack: "shop", env: "staging" },
};
