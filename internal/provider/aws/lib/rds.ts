import { Composite, type Value } from "@intentius/chant";
import { DbInstance, RDSDBParameterGroup, RDSDBSubnetGroup, SecurityGroup } from "@intentius/chant-lexicon-aws/generated/index";
import { ingressFrom, member, type Identifiers, type Overrides } from "./common";

export interface RdsInstanceProps {
  /** Default postgres. It decides the defaults of port, masterUsername and engineVersion. */
  engine?: "postgres" | "mysql" | "mariadb";
  vpcId: Value<string>;
  subnetIds: Identifiers;
  /** Wins over ingressCidr. */
  ingressSourceSG?: Value<string>;
  ingressCidr?: Value<string>;
  port?: Value<number>;
  publiclyAccessible?: Value<boolean>;
  masterUsername?: Value<string>;
  masterPassword: Value<string>;
  engineVersion?: Value<string>;
  databaseName?: Value<string>;
  /** Default db.t4g.micro. */
  instanceClass?: Value<string>;
  /** In GiB; default 20. */
  allocatedStorage?: Value<number>;
  storageType?: Value<string>;
  maxAllocatedStorage?: Value<number>;
  multiAZ?: Value<boolean>;
  storageEncrypted?: Value<boolean>;
  kmsKeyId?: Value<string>;
  /** In days; default 7. */
  backupRetentionPeriod?: Value<number>;
  preferredBackupWindow?: Value<string>;
  copyTagsToSnapshot?: Value<boolean>;
  preferredMaintenanceWindow?: Value<string>;
  autoMinorVersionUpgrade?: Value<boolean>;
  enableCloudwatchLogs?: boolean;
  enablePerformanceInsights?: boolean;
  performanceInsightsRetentionPeriod?: Value<number>;
  /** Adds a parameter group that holds parameters. */
  parameterGroupFamily?: Value<string>;
  parameters?: Record<string, Value<string>>;
  deletionProtection?: Value<boolean>;
  defaults?: Overrides<"subnetGroup" | "sg" | "db" | "parameterGroup">;
}

const engines = {
  postgres: { port: 5432, user: "postgres", version: "16.6", log: "postgresql" },
  mysql: { port: 3306, user: "admin", version: "8.0.40", log: "general" },
  mariadb: { port: 3306, user: "admin", version: "11.4.3", log: "general" },
};

function asText(amount: Value<number>): Value<number | string> {
  return typeof amount === "number" ? `${amount}` : amount;
}

function storageOf(props: RdsInstanceProps): object {
  return {
    AllocatedStorage: asText(props.allocatedStorage ?? 20),
    MaxAllocatedStorage: props.maxAllocatedStorage,
    StorageType: props.storageType ?? "gp3",
    StorageEncrypted: props.storageEncrypted ?? true,
    KmsKeyId: props.kmsKeyId,
  };
}

function upkeepOf(props: RdsInstanceProps, log: string): object {
  const { enablePerformanceInsights } = props;
  return {
    BackupRetentionPeriod: props.backupRetentionPeriod ?? 7,
    PreferredBackupWindow: props.preferredBackupWindow,
    CopyTagsToSnapshot: props.copyTagsToSnapshot ?? true,
    PreferredMaintenanceWindow: props.preferredMaintenanceWindow,
    AutoMinorVersionUpgrade: props.autoMinorVersionUpgrade ?? true,
    DeletionProtection: props.deletionProtection ?? false,
    EnableCloudwatchLogsExports: props.enableCloudwatchLogs ? [log] : undefined,
    EnablePerformanceInsights: enablePerformanceInsights || undefined,
    PerformanceInsightsRetentionPeriod: enablePerformanceInsights ? props.performanceInsightsRetentionPeriod : undefined,
  };
}

/** A database instance with its subnet group and security group. */
export const RdsInstance = Composite(
  (props: RdsInstanceProps) => {
    const { engine = "postgres", parameterGroupFamily, defaults } = props;
    const usual = engines[engine];
    if (!usual) throw new Error(`engine must be one of ${Object.keys(engines).join(", ")}`);
    const { port = usual.port, masterUsername = usual.user, engineVersion = usual.version } = props;

    const subnets = { DBSubnetGroupDescription: "Subnet group for RDS instance", SubnetIds: props.subnetIds };
    const subnetGroup = member(RDSDBSubnetGroup, subnets, defaults?.subnetGroup);
    const SecurityGroupIngress = ingressFrom(port, props.ingressSourceSG, props.ingressCidr);
    const group = { GroupDescription: "Security group for RDS instance", VpcId: props.vpcId, SecurityGroupIngress };
    const sg = member(SecurityGroup, group, defaults?.sg);
    const parameters = { Family: parameterGroupFamily, Description: "Custom parameter group", Parameters: props.parameters };
    const parameterGroup = parameterGroupFamily ? member(RDSDBParameterGroup, parameters, defaults?.parameterGroup) : undefined;
    const instance = {
      Engine: engine,
      EngineVersion: engineVersion,
      DBInstanceClass: props.instanceClass ?? "db.t4g.micro",
      DBName: props.databaseName,
      MasterUsername: masterUsername,
      MasterUserPassword: props.masterPassword,
      DBSubnetGroupName: subnetGroup,
      DBParameterGroupName: parameterGroup,
      VPCSecurityGroups: [sg.GroupId],
      Port: asText(port),
      PubliclyAccessible: props.publiclyAccessible ?? false,
      MultiAZ: props.multiAZ ?? false,
      ...storageOf(props),
      ...upkeepOf(props, usual.log),
    };
    return { subnetGroup, sg, db: member(DbInstance, instance, defaults?.db), ...(parameterGroup ? { parameterGroup } : {}) };
  },
  "RdsInstance",
  {
    vpcId: true, subnetIds: true, masterPassword: true, engine: false, ingressSourceSG: false, ingressCidr: false, port: false,
    publiclyAccessible: false, masterUsername: false, engineVersion: false, databaseName: false, instanceClass: false,
    allocatedStorage: false, storageType: false, maxAllocatedStorage: false, multiAZ: false, storageEncrypted: false, kmsKeyId: false,
    backupRetentionPeriod: false, preferredBackupWindow: false, copyTagsToSnapshot: false, preferredMaintenanceWindow: false,
    autoMinorVersionUpgrade: false, enableCloudwatchLogs: false, enablePerformanceInsights: false,
    performanceInsightsRetentionPeriod: false, parameterGroupFamily: false, parameters: false, deletionProtection: false, defaults: false,
  },
);

export const RdsPostgres = RdsInstance;
export type RdsPostgresProps = RdsInstanceProps;
