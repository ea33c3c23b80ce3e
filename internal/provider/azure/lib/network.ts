import { Composite, type Value } from "@intentius/chant";
import { Concat } from "@intentius/chant-lexicon-azure";
import {
  ApplicationGateway as Gateway, NetworkSecurityGroup, PrivateDnsZone, PublicIPAddress, RouteTable, Subnet, VirtualNetwork,
  privateDnsZones_virtualNetworkLinks, privateEndpoints, privateEndpoints_privateDnsZoneGroups,
} from "@intentius/chant-lexicon-azure/generated/index";
import {
  childName, member, networkResource, networkVersion, placedProps, placement, suffixed, type Overrides, type Placed,
} from "./common";

export interface VnetDefaultProps extends Placed {
  /** Default 10.0.0.0/16. */
  addressPrefix?: Value<string>;
  /** Default 10.0.1.0/24 and 10.0.2.0/24, whatever addressPrefix is. */
  subnetPrefixes?: [Value<string>, Value<string>];
  defaults?: Overrides<"virtualNetwork" | "subnet1" | "subnet2" | "nsg" | "routeTable">;
}

/** A virtual network with two subnets that share a security group and a route table. */
export const VnetDefault = Composite(
  (props: VnetDefaultProps) => {
    const { name, addressPrefix = "10.0.0.0/16", subnetPrefixes = ["10.0.1.0/24", "10.0.2.0/24"], defaults } = props;
    const nsgName = suffixed(name, "nsg");
    const tableName = suffixed(name, "rt");
    const subnets = [0, 1].map((i) => ({
      name: `subnet-${i + 1}`,
      properties: {
        addressPrefix: subnetPrefixes[i],
        networkSecurityGroup: networkResource("networkSecurityGroups", nsgName),
        routeTable: networkResource("routeTables", tableName),
      },
    }));
    const [first, second] = subnets.map((subnet) => ({ name: childName(name, subnet.name), ...subnet.properties }));
    const network = { ...placement(props), addressSpace: { addressPrefixes: [addressPrefix] }, subnets };
    const table = { ...placement(props, tableName), disableBgpRoutePropagation: false, routes: [] };
    return {
      virtualNetwork: member(VirtualNetwork, networkVersion, network, defaults?.virtualNetwork),
      subnet1: member(Subnet, networkVersion, first, defaults?.subnet1),
      subnet2: member(Subnet, networkVersion, second, defaults?.subnet2),
      nsg: member(NetworkSecurityGroup, networkVersion, { ...placement(props, nsgName), securityRules: [] }, defaults?.nsg),
      routeTable: member(RouteTable, networkVersion, table, defaults?.routeTable),
    };
  },
  "VnetDefault",
  { ...placedProps, addressPrefix: false, subnetPrefixes: false },
);

export interface PrivateEndpointProps extends Placed {
  targetResourceId: Value<string>;
  /** The part of the target to reach, such as blob. */
  groupId: Value<string>;
  subnetId: Value<string>;
  privateDnsZoneName: Value<string>;
  vnetId: Value<string>;
  defaults?: Overrides<"privateEndpoint" | "privateDnsZone" | "dnsZoneGroup" | "vnetLink">;
}

const dnsVersion = "2020-06-01";

/** A private endpoint, and a private DNS zone in which a network finds it. */
export const PrivateEndpoint = Composite(
  (props: PrivateEndpointProps) => {
    const { name, privateDnsZoneName, defaults } = props;
    const connection = { privateLinkServiceId: props.targetResourceId, groupIds: [props.groupId] };
    const endpoint = {
      ...placement(props),
      subnet: { id: props.subnetId },
      privateLinkServiceConnections: [{ name: suffixed(name, "connection"), properties: connection }],
    };
    const zone = { ...placement(props, privateDnsZoneName), location: "global" };
    const privateDnsZoneId = networkResource("privateDnsZones", privateDnsZoneName).id;
    const group = {
      name: childName(name, suffixed(name, "dns-group")),
      privateDnsZoneConfigs: [{ name: "config1", properties: { privateDnsZoneId } }],
    };
    const link = {
      name: childName(privateDnsZoneName, suffixed(name, "vnet-link")),
      location: "global",
      virtualNetwork: { id: props.vnetId },
      registrationEnabled: false,
    };
    const privateEndpoint = member(privateEndpoints, networkVersion, endpoint, defaults?.privateEndpoint);
    const privateDnsZone = member(PrivateDnsZone, dnsVersion, zone, defaults?.privateDnsZone);
    return {
      privateEndpoint, privateDnsZone,
      dnsZoneGroup: member(privateEndpoints_privateDnsZoneGroups, networkVersion, group, defaults?.dnsZoneGroup, privateEndpoint),
      vnetLink: member(privateDnsZones_virtualNetworkLinks, dnsVersion, link, defaults?.vnetLink, privateDnsZone),
    };
  },
  "PrivateEndpoint",
  { ...placedProps, targetResourceId: true, groupId: true, subnetId: true, privateDnsZoneName: true, vnetId: true },
);

export interface ApplicationGatewayProps extends Placed {
  /** By default, the subnet appgw-subnet of a network called vnet. */
  subnetId?: Value<string>;
  /** Default WAF_v2, which needs a firewall policy in defaults.gateway. */
  sku?: Value<string>;
  defaults?: Overrides<"publicIp" | "gateway">;
}

function gatewayOf(props: ApplicationGatewayProps, addressName: Value<string>): object {
  const { subnetId = "[resourceId('Microsoft.Network/virtualNetworks/subnets', 'vnet', 'appgw-subnet')]", sku = "WAF_v2" } = props;
  const part = (path: string): object => ({ id: Concat(networkResource("applicationGateways", props.name).id, path) });
  const only = (name: string, properties: object): object[] => [{ name, properties }];
  return {
    ...placement(props),
    sku: { name: sku, tier: sku, capacity: 2 },
    sslPolicy: { policyType: "Predefined", policyName: "AppGwSslPolicy20220101", minProtocolVersion: "TLSv1_2" },
    gatewayIPConfigurations: only("appGatewayIpConfig", { subnet: { id: subnetId } }),
    frontendIPConfigurations: only("appGwPublicFrontendIp", { publicIPAddress: networkResource("publicIPAddresses", addressName) }),
    frontendPorts: only("port_80", { port: 80 }),
    backendAddressPools: only("defaultBackendPool", {}),
    backendHttpSettingsCollection: only("defaultHttpSettings", {
      port: 80,
      protocol: "Http",
      cookieBasedAffinity: "Disabled",
      requestTimeout: 30,
    }),
    httpListeners: only("defaultListener", {
      frontendIPConfiguration: part("/frontendIPConfigurations/appGwPublicFrontendIp"),
      frontendPort: part("/frontendPorts/port_80"),
      protocol: "Http",
    }),
    requestRoutingRules: only("defaultRule", {
      ruleType: "Basic",
      priority: 100,
      httpListener: part("/httpListeners/defaultListener"),
      backendAddressPool: part("/backendAddressPools/defaultBackendPool"),
      backendHttpSettings: part("/backendHttpSettingsCollection/defaultHttpSettings"),
    }),
  };
}

/** An application gateway with a public address and one HTTP rule. */
export const ApplicationGateway = Composite(
  (props: ApplicationGatewayProps) => {
    const addressName = suffixed(props.name, "pip");
    const address = { ...placement(props, addressName), sku: { name: "Standard" }, publicIPAllocationMethod: "Static" };
    return {
      publicIp: member(PublicIPAddress, networkVersion, address, props.defaults?.publicIp),
      gateway: member(Gateway, networkVersion, gatewayOf(props, addressName), props.defaults?.gateway),
    };
  },
  "ApplicationGateway",
  { ...placedProps, subnetId: false, sku: false },
);
