import { Composite, type Value } from "@intentius/chant";
import { NetworkInterface, NetworkSecurityGroup, PublicIPAddress, VirtualMachine } from "@intentius/chant-lexicon-azure/generated/index";
import { joined, member, networkResource, networkVersion, placedProps, placement, suffixed, type Overrides, type Placed } from "./common";

export interface VmLinuxProps extends Placed {
  vmSize: Value<string>;
  adminUsername: Value<string>;
  sshPublicKey: Value<string>;
  subnetId: Value<string>;
  /** Adds a public address. */
  publicIp?: boolean;
  defaults?: Overrides<"virtualMachine" | "nic" | "nsg" | "publicIpAddress">;
}

const allowSSH = {
  name: "AllowSSH",
  properties: {
    priority: 1000,
    direction: "Inbound",
    access: "Allow",
    protocol: "Tcp",
    sourcePortRange: "*",
    destinationPortRange: "22",
    sourceAddressPrefix: "*",
    destinationAddressPrefix: "*",
  },
};

function machineOf(props: VmLinuxProps, nicName: Value<string>): object {
  const { name, vmSize, adminUsername, sshPublicKey } = props;
  const key = { path: joined(joined("/home", "/", adminUsername), "/", ".ssh/authorized_keys"), keyData: sshPublicKey };
  return {
    ...placement(props),
    hardwareProfile: { vmSize },
    osProfile: { computerName: name, adminUsername, linuxConfiguration: { disablePasswordAuthentication: true, ssh: { publicKeys: [key] } } },
    storageProfile: {
      imageReference: { publisher: "Canonical", offer: "0001-com-ubuntu-server-jammy", sku: "22_04-lts-gen2", version: "latest" },
      osDisk: { createOption: "FromImage", managedDisk: { storageAccountType: "Premium_LRS" } },
    },
    networkProfile: { networkInterfaces: [networkResource("networkInterfaces", nicName)] },
  };
}

/** An Ubuntu machine with a network interface and a security group that admits SSH from anywhere. */
export const VmLinux = Composite(
  (props: VmLinuxProps) => {
    const { publicIp, defaults } = props;
    const [nicName, nsgName, addressName] = ["nic", "nsg", "pip"].map((suffix) => suffixed(props.name, suffix));
    const configuration = {
      privateIPAllocationMethod: "Dynamic",
      subnet: { id: props.subnetId },
      publicIPAddress: publicIp ? networkResource("publicIPAddresses", addressName) : undefined,
    };
    const nic = {
      ...placement(props, nicName),
      ipConfigurations: [{ name: "ipconfig1", properties: configuration }],
      networkSecurityGroup: networkResource("networkSecurityGroups", nsgName),
    };
    const address = {
      ...placement(props, addressName),
      sku: { name: "Standard" },
      publicIPAllocationMethod: "Static",
      publicIPAddressVersion: "IPv4",
    };
    return {
      virtualMachine: member(VirtualMachine, "2023-07-01", machineOf(props, nicName), defaults?.virtualMachine),
      nic: member(NetworkInterface, networkVersion, nic, defaults?.nic),
      nsg: member(NetworkSecurityGroup, networkVersion, { ...placement(props, nsgName), securityRules: [allowSSH] }, defaults?.nsg),
      ...(publicIp ? { publicIpAddress: member(PublicIPAddress, networkVersion, address, defaults?.publicIpAddress) } : {}),
    };
  },
  "VmLinux",
  { ...placedProps, vmSize: true, adminUsername: true, sshPublicKey: true, subnetId: true, publicIp: false },
);
