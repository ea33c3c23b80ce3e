import { Composite, type Value } from "@intentius/chant";
import { StorageClass } from "@intentius/chant-lexicon-k8s/generated/index";
import { asText, clusterMetadata, member, type Named, type Overrides } from "./common";

interface Provisioned extends Omit<Named, "namespace"> {
  /** Default Delete. */
  reclaimPolicy?: string;
  defaults?: Overrides<"storageClass">;
}

interface BlockStorage extends Provisioned {
  /** Default WaitForFirstConsumer. */
  volumeBindingMode?: string;
  /** Default true. */
  allowVolumeExpansion?: boolean;
}

const storageProps = { name: true, reclaimPolicy: false, labels: false, defaults: false } as const;
const blockProps = { ...storageProps, volumeBindingMode: false, allowVolumeExpansion: false } as const;

function storage(props: Provisioned, provisioner: string, parameters: object, fields: object = {}): { storageClass: StorageClass } {
  const { reclaimPolicy = "Delete", defaults } = props;
  const storageClass = { metadata: clusterMetadata(props, "storage"), provisioner, parameters, reclaimPolicy, ...fields };
  return { storageClass: member(StorageClass, storageClass, defaults?.storageClass) };
}

function blockStorage(props: BlockStorage, provisioner: string, parameters: object): { storageClass: StorageClass } {
  const { volumeBindingMode = "WaitForFirstConsumer", allowVolumeExpansion = true } = props;
  return storage(props, provisioner, parameters, { volumeBindingMode, allowVolumeExpansion });
}

export interface EbsStorageClassProps extends BlockStorage {
  /** Default gp3. */
  type?: string;
  iops?: string | number;
  throughput?: string | number;
  /** Default true. */
  encrypted?: boolean;
  kmsKeyId?: Value<string>;
  fsType?: string;
}

/** A StorageClass of AWS EBS volumes. */
export const EbsStorageClass = Composite(
  (props: EbsStorageClassProps) => {
    const { type = "gp3", fsType = "ext4", encrypted = true, iops, throughput, kmsKeyId } = props;
    const parameters = { type, fsType, encrypted: `${encrypted}`, iops: asText(iops), throughput: asText(throughput), kmsKeyId };
    return blockStorage(props, "ebs.csi.aws.com", parameters);
  },
  "EbsStorageClass",
  { ...blockProps, type: false, iops: false, throughput: false, encrypted: false, kmsKeyId: false, fsType: false },
);

export interface EfsStorageClassProps extends Provisioned {
  fileSystemId: Value<string>;
  directoryPerms?: string;
  basePath?: string;
  provisioningMode?: string;
}

/** A StorageClass of folders on an AWS EFS file system. */
export const EfsStorageClass = Composite(
  (props: EfsStorageClassProps) => {
    const { provisioningMode = "efs-ap", fileSystemId, directoryPerms = "700", basePath = "/dynamic_provisioning" } = props;
    return storage(props, "efs.csi.aws.com", { provisioningMode, fileSystemId, directoryPerms, basePath });
  },
  "EfsStorageClass",
  { ...storageProps, fileSystemId: true, directoryPerms: false, basePath: false, provisioningMode: false },
);

export interface AzureDiskStorageClassProps extends BlockStorage {
  /** Default Premium_LRS. */
  skuName?: string;
  cachingMode?: string;
  networkAccessPolicy?: string;
}

/** A StorageClass of Azure managed disks. */
export const AzureDiskStorageClass = Composite(
  (props: AzureDiskStorageClassProps) => {
    const { skuName = "Premium_LRS", cachingMode = "ReadOnly", networkAccessPolicy = "AllowAll" } = props;
    return blockStorage(props, "disk.csi.azure.com", { skuName, cachingMode, networkAccessPolicy });
  },
  "AzureDiskStorageClass",
  { ...blockProps, skuName: false, cachingMode: false, networkAccessPolicy: false },
);

export interface AzureFileStorageClassProps extends Provisioned {
  /** Default Premium_LRS. */
  skuName?: string;
  /** Default smb. */
  protocol?: string;
  shareName?: string;
}

/** A StorageClass of Azure file shares. */
export const AzureFileStorageClass = Composite(
  (props: AzureFileStorageClassProps) => {
    const { skuName = "Premium_LRS", protocol = "smb", shareName } = props;
    return storage(props, "file.csi.azure.com", { skuName, protocol, shareName });
  },
  "AzureFileStorageClass",
  { ...storageProps, skuName: false, protocol: false, shareName: false },
);
