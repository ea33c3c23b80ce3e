// Each export is named, not starred, so that a build parses only the composites that it uses.
export { AlbShared, FargateAlb } from "./alb";
export { Ec2InstanceRole } from "./ec2";
export { EfsWithAccessPoint } from "./efs";
export { EksCluster } from "./eks";
export { FargateService } from "./fargate-service";
export { LambdaApi, LambdaEventBridge, LambdaScheduled, LambdaSns, LambdaSqs, ScheduledLambda } from "./lambda-events";
export { LambdaDynamoDB, LambdaS3 } from "./lambda-stores";
export { LambdaFunction, LambdaNode, LambdaPython, NodeLambda, PythonLambda } from "./lambda";
export { RdsInstance, RdsPostgres } from "./rds";
export { MinimalVpc, VpcDefault } from "./vpc";

export type { AlbSharedProps, FargateAlbProps } from "./alb";
export type { Ec2InstanceRoleProps } from "./ec2";
export type { EfsWithAccessPointProps } from "./efs";
export type { EksClusterProps } from "./eks";
export type { FargateServiceProps } from "./fargate-service";
export type {
  LambdaApiProps, LambdaEventBridgeProps, LambdaScheduledProps, LambdaSnsProps, LambdaSqsProps, ScheduledLambdaProps,
} from "./lambda-events";
export type { LambdaDynamoDBProps, LambdaS3Props } from "./lambda-stores";
export type { LambdaFunctionProps, LambdaNodeProps, LambdaPythonProps } from "./lambda";
export type { RdsInstanceProps, RdsPostgresProps } from "./rds";
export type { MinimalVpcProps, VpcDefaultProps } from "./vpc";
