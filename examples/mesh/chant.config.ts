export default {
  lexicons: ["k8s"],
  ownership: { stack: "mesh" },
  workload: { zones: ["example.com"] },
};
