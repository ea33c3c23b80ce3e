export default {
  lexicons: ["k8s"],
  sourceDir: "src",
  ownership: { stack: "shop", env: "dev" },
};
