import { Composite, type Value } from "@intentius/chant";
import { EFSAccessPoint, EFSFileSystem, SecurityGroup } from "@intentius/chant-lexicon-aws/generated/index";
import { ingressFrom, member } from "./common";

export interface EfsWithAccessPointProps {
  name: Value<string>;
  vpcId: Value<string>;
  uid: Value<string>;
  gid: Value<string>;
  rootPath: Value<string>;
  /** Default 755. */
  permissions?: Value<string>;
  ingressCidr?: Value<string>;
  /** Wins over ingressCidr. */
  sourceSecurityGroupId?: Value<string>;
  performanceMode?: "generalPurpose" | "maxIO";
  throughputMode?: "bursting" | "provisioned" | "elastic";
}

const nfsPort = 2049;

/** An encrypted file system, an access point and a security group for NFS. Mount targets are the caller's to add. */
export const EfsWithAccessPoint = Composite(
  (props: EfsWithAccessPointProps) => {
    const { uid, gid, permissions = "755", performanceMode = "generalPurpose", throughputMode = "bursting" } = props;
    const tags = [{ Key: "Name", Value: props.name }];
    const securityGroup = member(SecurityGroup, {
      GroupDescription: "EFS mount target SG",
      VpcId: props.vpcId,
      SecurityGroupIngress: ingressFrom(nfsPort, props.sourceSecurityGroupId, props.ingressCidr),
    });
    const fs = new EFSFileSystem({ Encrypted: true, PerformanceMode: performanceMode, ThroughputMode: throughputMode, FileSystemTags: tags });
    const accessPoint = new EFSAccessPoint({
      FileSystemId: fs.FileSystemId,
      PosixUser: { Uid: uid, Gid: gid },
      RootDirectory: { Path: props.rootPath, CreationInfo: { OwnerUid: uid, OwnerGid: gid, Permissions: permissions } },
      AccessPointTags: tags,
    });
    return { securityGroup, fs, accessPoint };
  },
  "EfsWithAccessPoint",
  {
    name: true, vpcId: true, uid: true, gid: true, rootPath: true, permissions: false, ingressCidr: false, sourceSecurityGroupId: false,
    performanceMode: false, throughputMode: false,
  },
);
