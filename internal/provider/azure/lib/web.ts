import { Composite, type Value } from "@intentius/chant";
import { Concat, ListKeys, ResourceId } from "@intentius/chant-lexicon-azure";
import { AppServicePlan, StorageAccount, WebApp } from "@intentius/chant-lexicon-azure/generated/index";
import { member, placedProps, placement, suffixed, type Overrides, type Placed } from "./common";
import { storageOf, storageVersion } from "./storage";

function planOf(app: Placed, kind: string, sku: object): object {
  return { ...placement(app, suffixed(app.name, "plan")), sku, kind, reserved: true };
}

function siteOf(app: Placed, kind: string, siteConfig: object): object {
  return {
    ...placement(app),
    kind,
    identity: { type: "SystemAssigned" },
    serverFarmId: ResourceId("Microsoft.Web/serverfarms", suffixed(app.name, "plan")),
    httpsOnly: true,
    siteConfig: { minTlsVersion: "1.2", ftpsState: "Disabled", ...siteConfig },
  };
}

export interface AppServiceProps extends Placed {
  /** Default B1. The free and shared SKUs also need alwaysOn off, through defaults.webApp. */
  sku?: Value<string>;
  /** Default NODE|18-lts. */
  runtime?: Value<string>;
  defaults?: Overrides<"plan" | "webApp">;
}

/** A Linux App Service plan, and a web app on it. */
export const AppService = Composite(
  (props: AppServiceProps) => {
    const { sku = "B1", runtime = "NODE|18-lts", defaults } = props;
    const site = siteOf(props, "app,linux", { linuxFxVersion: runtime, alwaysOn: true, http20Enabled: true });
    return {
      plan: member(AppServicePlan, "2022-09-01", planOf(props, "linux", { name: sku }), defaults?.plan),
      webApp: member(WebApp, "2022-09-01", site, defaults?.webApp),
    };
  },
  "AppService",
  { ...placedProps, sku: false, runtime: false },
);

export interface FunctionAppProps extends Placed {
  /** Its lower-case letters and digits, at most 22, also name the storage account. */
  name: string;
  /** Default node. */
  runtime?: Value<string>;
  /** Default ~4. */
  runtimeVersion?: Value<string>;
  defaults?: Overrides<"plan" | "functionApp" | "storageAccount">;
}

/** A function app on a consumption plan, and its storage account. */
export const FunctionApp = Composite(
  (props: FunctionAppProps) => {
    const { runtime = "node", runtimeVersion = "~4", defaults } = props;
    const storageName = `${props.name.replace(/[^a-z0-9]/g, "")}st`;
    const keys = ListKeys(ResourceId("Microsoft.Storage/storageAccounts", storageName), storageVersion);
    const connection = Concat("DefaultEndpointsProtocol=https;AccountName=", storageName, ";AccountKey=", keys.keys[0].value);
    const appSettings = [
      { name: "AzureWebJobsStorage", value: connection },
      { name: "FUNCTIONS_EXTENSION_VERSION", value: runtimeVersion },
      { name: "FUNCTIONS_WORKER_RUNTIME", value: runtime },
    ];
    return {
      plan: member(AppServicePlan, "2023-01-01", planOf(props, "functionapp", { name: "Y1", tier: "Dynamic" }), defaults?.plan),
      functionApp: member(WebApp, "2023-01-01", siteOf(props, "functionapp", { appSettings }), defaults?.functionApp),
      storageAccount: member(StorageAccount, storageVersion, storageOf(props, storageName, "Standard_LRS"), defaults?.storageAccount),
    };
  },
  "FunctionApp",
  { ...placedProps, runtime: false, runtimeVersion: false },
);
