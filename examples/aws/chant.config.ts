export default {
  lexicons: ["aws"],
  sourceDir: "src",
  environments: ["staging", "prod"],
  ownership: { stack: "uploads" },
  aws: {
    profiles: {
      staging: { stack: "uploads-staging" },
      prod: { stack: "uploads-prod", parameters: { retentionDays: 365 } },
    },
  },
};
