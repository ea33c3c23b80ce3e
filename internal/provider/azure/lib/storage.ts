import { Composite, type Value } from "@intentius/chant";
import { StorageAccount } from "@intentius/chant-lexicon-azure/generated/index";
import { member, placedProps, placement, type Overrides, type Placed } from "./common";

export const storageVersion = "2023-01-01";

/** A StorageV2 account that takes HTTPS only and has no public blobs. */
export function storageOf(app: Placed, name: Value<string>, sku: Value<string>): object {
  return {
    ...placement(app, name),
    sku: { name: sku },
    kind: "StorageV2",
    supportsHttpsTrafficOnly: true,
    minimumTlsVersion: "TLS1_2",
    allowBlobPublicAccess: false,
  };
}

export interface StorageAccountSecureProps extends Placed {
  /** Default Standard_LRS. */
  sku?: Value<string>;
  defaults?: Overrides<"storageAccount">;
}

/** An encrypted storage account behind a closed firewall. */
export const StorageAccountSecure = Composite(
  (props: StorageAccountSecureProps) => {
    const encrypted = { enabled: true, keyType: "Account" };
    const account = {
      ...storageOf(props, props.name, props.sku ?? "Standard_LRS"),
      encryption: { services: { blob: encrypted, file: encrypted, table: encrypted, queue: encrypted }, keySource: "Microsoft.Storage" },
      networkAcls: { bypass: "AzureServices", defaultAction: "Deny", ipRules: [], virtualNetworkRules: [] },
    };
    return { storageAccount: member(StorageAccount, storageVersion, account, props.defaults?.storageAccount) };
  },
  "StorageAccountSecure",
  { ...placedProps, sku: false },
);
