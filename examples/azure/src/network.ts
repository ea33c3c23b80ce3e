import { NetworkSecurityGroup, Subnet, VirtualNetwork } from "@intentius/chant-lexicon-azure";

export const firewall = new NetworkSecurityGroup({
  name: "gallery-nsg",
  securityRules: [
    {
      name: "https",
      properties: {
        priority: 100,
        direction: "Inbound",
        access: "Allow",
        protocol: "Tcp",
        sourceAddressPrefix: "*",
        sourcePortRange: "*",
        destinationAddressPrefix: "*",
        destinationPortRange: "443",
      },
    },
  ],
});

export const network = new VirtualNetwork({
  name: "gallery-net",
  addressSpace: { addressPrefixes: ["10.20.0.0/16"] },
});

export const subnets = ["web", "jobs"].map(
  (name, i) =>
    new Subnet({
      name: `gallery-net/${name}`,
      addressPrefix: `10.20.${i}.0/24`,
      networkSecurityGroup: { id: firewall },
    }),
);
