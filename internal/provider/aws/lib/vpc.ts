import { Composite, type Value } from "@intentius/chant";
import { GetAZs, Select } from "@intentius/chant-lexicon-aws";
import {
  EC2Route, EIP, InternetGateway, NatGateway, RouteTable, SecurityGroup, Subnet, SubnetRouteTableAssociation, VPCGatewayAttachment, Vpc,
} from "@intentius/chant-lexicon-aws/generated/index";
import { member, type Overrides } from "./common";

function network(
  CidrBlock: Value<string>,
  overrides: object | undefined,
): { vpc: Vpc; igw: InternetGateway; igwAttachment: VPCGatewayAttachment } {
  const vpc = member(Vpc, { CidrBlock, EnableDnsHostnames: true, EnableDnsSupport: true }, overrides);
  const igw = new InternetGateway({});
  return { vpc, igw, igwAttachment: new VPCGatewayAttachment({ VpcId: vpc.VpcId, InternetGatewayId: igw.InternetGatewayId }) };
}

function subnetIn(vpc: Vpc, zone: number, reach: "public" | "private", CidrBlock: Value<string>, overrides: object | undefined): Subnet {
  const MapPublicIpOnLaunch = reach === "public" ? true : undefined;
  return member(Subnet, { VpcId: vpc.VpcId, CidrBlock, AvailabilityZone: Select(zone, GetAZs()), MapPublicIpOnLaunch }, overrides);
}

function internetRoute(table: RouteTable, igw: InternetGateway, attachment: VPCGatewayAttachment): EC2Route {
  const route = { RouteTableId: table.RouteTableId, DestinationCidrBlock: "0.0.0.0/0", GatewayId: igw.InternetGatewayId };
  return new EC2Route(route, { DependsOn: [attachment] });
}

function associate(subnet: Subnet, table: RouteTable): SubnetRouteTableAssociation {
  return new SubnetRouteTableAssociation({ SubnetId: subnet.SubnetId, RouteTableId: table.RouteTableId });
}

export interface MinimalVpcProps {
  /** Default 10.0.0.0/24. */
  cidr?: Value<string>;
  /** Default 10.0.0.0/25, whatever cidr is. */
  subnetCidr?: Value<string>;
  defaults?: Overrides<"vpc" | "subnet" | "securityGroup">;
}

/** A VPC with one public subnet and an empty security group. */
export const MinimalVpc = Composite(
  ({ cidr = "10.0.0.0/24", subnetCidr = "10.0.0.0/25", defaults }: MinimalVpcProps) => {
    const { vpc, igw, igwAttachment } = network(cidr, defaults?.vpc);
    const subnet = subnetIn(vpc, 0, "public", subnetCidr, defaults?.subnet);
    const routeTable = new RouteTable({ VpcId: vpc.VpcId });
    const group = { GroupDescription: "MinimalVpc default security group", VpcId: vpc.VpcId };
    return {
      vpc, subnet, igw, igwAttachment, routeTable,
      defaultRoute: internetRoute(routeTable, igw, igwAttachment),
      subnetRta: associate(subnet, routeTable),
      securityGroup: member(SecurityGroup, group, defaults?.securityGroup),
    };
  },
  "MinimalVpc",
  { cidr: false, subnetCidr: false, defaults: false },
);

export interface VpcDefaultProps {
  /** Default 10.0.0.0/16. The subnets' defaults lie in that range, whatever this is. */
  cidr?: Value<string>;
  azCount?: 2 | 3;
  publicSubnet1Cidr?: Value<string>;
  publicSubnet2Cidr?: Value<string>;
  publicSubnet3Cidr?: Value<string>;
  privateSubnet1Cidr?: Value<string>;
  privateSubnet2Cidr?: Value<string>;
  privateSubnet3Cidr?: Value<string>;
  defaults?: Overrides<"vpc" | `${"public" | "private"}Subnet${1 | 2 | 3}` | "natGateway">;
}

type ThirdZone = {
  publicSubnet3?: Subnet;
  privateSubnet3?: Subnet;
  publicRta3?: SubnetRouteTableAssociation;
  privateRta3?: SubnetRouteTableAssociation;
};

function thirdZone(props: VpcDefaultProps, vpc: Vpc, publicTable: RouteTable, privateTable: RouteTable): ThirdZone {
  const { azCount = 2, publicSubnet3Cidr = "10.0.32.0/20", privateSubnet3Cidr = "10.0.160.0/20", defaults } = props;
  if (azCount < 3) return {};
  const publicSubnet3 = subnetIn(vpc, 2, "public", publicSubnet3Cidr, defaults?.publicSubnet3);
  const privateSubnet3 = subnetIn(vpc, 2, "private", privateSubnet3Cidr, defaults?.privateSubnet3);
  return {
    publicSubnet3, privateSubnet3,
    publicRta3: associate(publicSubnet3, publicTable),
    privateRta3: associate(privateSubnet3, privateTable),
  };
}

/** A VPC with a public and a private subnet in each of two or three zones, and one NAT gateway. */
export const VpcDefault = Composite(
  (props: VpcDefaultProps) => {
    const { cidr = "10.0.0.0/16", publicSubnet1Cidr = "10.0.0.0/20", publicSubnet2Cidr = "10.0.16.0/20" } = props;
    const { privateSubnet1Cidr = "10.0.128.0/20", privateSubnet2Cidr = "10.0.144.0/20", defaults } = props;
    const { vpc, igw, igwAttachment } = network(cidr, defaults?.vpc);
    const publicSubnet1 = subnetIn(vpc, 0, "public", publicSubnet1Cidr, defaults?.publicSubnet1);
    const publicSubnet2 = subnetIn(vpc, 1, "public", publicSubnet2Cidr, defaults?.publicSubnet2);
    const privateSubnet1 = subnetIn(vpc, 0, "private", privateSubnet1Cidr, defaults?.privateSubnet1);
    const privateSubnet2 = subnetIn(vpc, 1, "private", privateSubnet2Cidr, defaults?.privateSubnet2);
    const publicRouteTable = new RouteTable({ VpcId: vpc.VpcId });
    const privateRouteTable = new RouteTable({ VpcId: vpc.VpcId });
    const natEip = new EIP({ Domain: "vpc" });
    const natGateway = member(NatGateway, { AllocationId: natEip.AllocationId, SubnetId: publicSubnet1.SubnetId }, defaults?.natGateway);
    return {
      vpc, igw, igwAttachment, publicSubnet1, publicSubnet2, privateSubnet1, privateSubnet2,
      publicRouteTable,
      publicRoute: internetRoute(publicRouteTable, igw, igwAttachment),
      publicRta1: associate(publicSubnet1, publicRouteTable),
      publicRta2: associate(publicSubnet2, publicRouteTable),
      privateRouteTable,
      privateRoute: new EC2Route({
        RouteTableId: privateRouteTable.RouteTableId,
        DestinationCidrBlock: "0.0.0.0/0",
        NatGatewayId: natGateway.NatGatewayId,
      }),
      privateRta1: associate(privateSubnet1, privateRouteTable),
      privateRta2: associate(privateSubnet2, privateRouteTable),
      natEip, natGateway,
      ...thirdZone(props, vpc, publicRouteTable, privateRouteTable),
    };
  },
  "VpcDefault",
  {
    cidr: false, azCount: false, publicSubnet1Cidr: false, publicSubnet2Cidr: false, publicSubnet3Cidr: false, privateSubnet1Cidr: false,
    privateSubnet2Cidr: false, privateSubnet3Cidr: false, defaults: false,
  },
);
