// The subscription comes from AZURE_SUBSCRIPTION_ID.
export default {
  lexicons: ["azure"],
  sourceDir: "src",
  ownership: { stack: "gallery" },
  environments: ["prod"],
  azure: { profiles: { prod: { resourceGroup: "gallery-prod", location: "westeurope" } } },
};
