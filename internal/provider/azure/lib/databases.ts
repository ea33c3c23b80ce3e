import { Composite, type Value } from "@intentius/chant";
import {
  CosmosDbAccount, SqlDatabase as Database, RedisCache as Redis, SqlFirewallRule, SqlServer, databaseAccounts_sqlDatabases,
  databaseAccounts_sqlDatabases_containers,
} from "@intentius/chant-lexicon-azure/generated/index";
import { childName, locationOf, member, placedProps, placement, suffixed, type Overrides, type Placed } from "./common";

export interface SqlDatabaseProps extends Placed {
  adminLogin: Value<string>;
  adminPassword: Value<string>;
  /** Default S0. */
  sku?: Value<string>;
  defaults?: Overrides<"server" | "database" | "firewallRule">;
}

const sqlVersion = "2022-05-01-preview";
const collation = "SQL_Latin1_General_CP1_CI_AS";

/** An Azure SQL server with one database, and a firewall rule that admits Azure's services. */
export const SqlDatabase = Composite(
  (props: SqlDatabaseProps) => {
    const { name, sku = "S0", defaults } = props;
    const server = {
      ...placement(props),
      administratorLogin: props.adminLogin,
      administratorLoginPassword: props.adminPassword,
      version: "12.0",
      minimalTlsVersion: "1.2",
      publicNetworkAccess: "Enabled",
    };
    const database = {
      ...placement(props, childName(name, suffixed(name, "db"))),
      sku: { name: sku },
      collation,
      maxSizeBytes: 2 * 2 ** 30,
      catalogCollation: collation,
      zoneRedundant: false,
    };
    const rule = { name: childName(name, "AllowAllAzureIps"), startIpAddress: "0.0.0.0", endIpAddress: "0.0.0.0" };
    return {
      server: member(SqlServer, sqlVersion, server, defaults?.server),
      database: member(Database, sqlVersion, database, defaults?.database),
      firewallRule: member(SqlFirewallRule, sqlVersion, rule, defaults?.firewallRule),
    };
  },
  "SqlDatabase",
  { ...placedProps, adminLogin: true, adminPassword: true, sku: false },
);

export interface CosmosDatabaseProps extends Placed {
  /** Default <name>-db. */
  databaseName?: Value<string>;
  /** Default <name>-container. */
  containerName?: Value<string>;
  /** Default /id. */
  partitionKeyPath?: Value<string>;
  defaults?: Overrides<"account" | "database" | "container">;
}

const cosmosVersion = "2023-11-15";

/** A Cosmos DB account, closed to the internet, with one SQL database and one container. */
export const CosmosDatabase = Composite(
  (props: CosmosDatabaseProps) => {
    const { name, databaseName = suffixed(name, "db"), containerName = suffixed(name, "container") } = props;
    const { partitionKeyPath = "/id", defaults } = props;
    const settings = {
      ...placement(props),
      kind: "GlobalDocumentDB",
      databaseAccountOfferType: "Standard",
      enableAutomaticFailover: true,
      minimalTlsVersion: "Tls12",
      publicNetworkAccess: "Disabled",
      networkAclBypass: "None",
      consistencyPolicy: { defaultConsistencyLevel: "Session" },
      locations: [{ locationName: locationOf(props), failoverPriority: 0, isZoneRedundant: false }],
    };
    const path = childName(name, databaseName);
    const items = {
      name: childName(path, containerName),
      resource: { id: containerName, partitionKey: { paths: [partitionKeyPath], kind: "Hash" } },
    };
    const account = member(CosmosDbAccount, cosmosVersion, settings, defaults?.account);
    const database = member(databaseAccounts_sqlDatabases, cosmosVersion, { name: path, resource: { id: databaseName } }, defaults?.database);
    const container = member(databaseAccounts_sqlDatabases_containers, cosmosVersion, items, defaults?.container, database);
    return { account, database, container };
  },
  "CosmosDatabase",
  { ...placedProps, databaseName: false, containerName: false, partitionKeyPath: false },
);

export interface RedisCacheProps extends Placed {
  /** Default Standard. */
  sku?: Value<string>;
  /** Default C. */
  family?: Value<string>;
  capacity?: Value<number>;
  defaults?: Overrides<"redisCache">;
}

/** A Redis cache that takes TLS only. */
export const RedisCache = Composite(
  (props: RedisCacheProps) => {
    const { sku = "Standard", family = "C", capacity = 1 } = props;
    const cache = {
      ...placement(props),
      sku: { name: sku, family, capacity },
      enableNonSslPort: false,
      minimumTlsVersion: "1.2",
      redisConfiguration: {},
    };
    return { redisCache: member(Redis, "2023-08-01", cache, props.defaults?.redisCache) };
  },
  "RedisCache",
  { ...placedProps, sku: false, family: false, capacity: false },
);
