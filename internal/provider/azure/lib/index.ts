// Each export is named, not starred, so that a build parses only the composites that it uses.
export { AksCluster, ContainerInstance, ContainerRegistrySecure } from "./containers";
export { CosmosDatabase, RedisCache, SqlDatabase } from "./databases";
export { KeyVaultSecure } from "./key-vault";
export { ApplicationGateway, PrivateEndpoint, VnetDefault } from "./network";
export { ServiceBusPipeline } from "./service-bus";
export { StorageAccountSecure } from "./storage";
export { VmLinux } from "./vm";
export { AppService, FunctionApp } from "./web";

export type { AksClusterProps, ContainerInstanceProps, ContainerRegistrySecureProps } from "./containers";
export type { CosmosDatabaseProps, RedisCacheProps, SqlDatabaseProps } from "./databases";
export type { KeyVaultSecureProps } from "./key-vault";
export type { ApplicationGatewayProps, PrivateEndpointProps, VnetDefaultProps } from "./network";
export type { ServiceBusPipelineProps } from "./service-bus";
export type { StorageAccountSecureProps } from "./storage";
export type { VmLinuxProps } from "./vm";
export type { AppServiceProps, FunctionAppProps } from "./web";
