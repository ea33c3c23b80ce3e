import { Composite, type Value } from "@intentius/chant";
import { KeyVault } from "@intentius/chant-lexicon-azure/generated/index";
import { member, placedProps, placement, type Overrides, type Placed } from "./common";

interface VaultAccess {
  tenantId: Value<string>;
  objectId: Value<string>;
  permissions: { keys?: string[]; secrets?: string[]; certificates?: string[] };
}

export interface KeyVaultSecureProps extends Placed {
  tenantId: Value<string>;
  accessPolicies?: VaultAccess[];
  defaults?: Overrides<"vault">;
}

/** A key vault with soft delete and purge protection. */
export const KeyVaultSecure = Composite(
  (props: KeyVaultSecureProps) => {
    const { accessPolicies = [] } = props;
    const vault = {
      ...placement(props),
      tenantId: props.tenantId,
      sku: { family: "A", name: "standard" },
      accessPolicies: accessPolicies.map(({ tenantId, objectId, permissions: { keys, secrets, certificates } }) => ({
        tenantId,
        objectId,
        permissions: { keys, secrets, certificates },
      })),
      enabledForDeployment: false,
      enabledForDiskEncryption: false,
      enabledForTemplateDeployment: false,
      enableSoftDelete: true,
      softDeleteRetentionInDays: 90,
      enablePurgeProtection: true,
      enableRbacAuthorization: false,
      networkAcls: { bypass: "AzureServices", defaultAction: "Allow" },
    };
    return { vault: member(KeyVault, "2023-02-01", vault, props.defaults?.vault) };
  },
  "KeyVaultSecure",
  { ...placedProps, tenantId: true, accessPolicies: false },
);
