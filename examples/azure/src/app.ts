import {
  AppServicePlan,
  Azure,
  Concat,
  ListKeys,
  StorageAccount,
  UniqueString,
  WebApp,
  defaultTags,
  output,
} from "@intentius/chant-lexicon-azure";

export const tags = defaultTags([{ key: "team", value: "gallery" }]);

// Names of storage accounts and sites are global, so each gets a suffix of its own.
const suffix = UniqueString(Azure.ResourceGroupId);

export const pictures = new StorageAccount({
  name: Concat("gallery", suffix),
  kind: "StorageV2",
  sku: { name: "Standard_LRS" },
  accessTier: "Hot",
  minimumTlsVersion: "TLS1_2",
  allowBlobPublicAccess: false,
});

export const hosting = new AppServicePlan({ name: "gallery-plan", kind: "linux", sku: { name: "B1" }, reserved: true });

export const site = new WebApp({
  name: Concat("gallery-", suffix),
  serverFarmId: hosting,
  httpsOnly: true,
  siteConfig: {
    minTlsVersion: "1.2",
    appSettings: [{ name: "STORAGE_KEY", value: ListKeys(pictures, "2023-05-01").keys[0].value }],
  },
});

export const host = output(site.defaultHostName, "host");
