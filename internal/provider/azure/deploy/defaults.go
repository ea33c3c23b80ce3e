package deploy

import (
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

// The schemas give no defaults, so those of common types are listed here, by the
// end of a field's path. * is a value that the service works out, and ? one that it may also change by itself.
const knownDefaults = `
* sku.tier=* sku.size=* sku.family=* sku.capacity=* identity.principalId=? identity.tenantId=? publicNetworkAccess=Enabled
microsoft.storage/storageaccounts supportsHttpsTrafficOnly=true minimumTlsVersion=TLS1_0 accessTier=Hot allowSharedKeyAccess=true
microsoft.storage/storageaccounts networkAcls.bypass=AzureServices networkAcls.defaultAction=Allow keySource=Microsoft.Storage
microsoft.storage/storageaccounts keyType=Account blob.enabled=true file.enabled=true dnsEndpointType=Standard
microsoft.storage/storageaccounts/blobservices/containers defaultEncryptionScope=$account-encryption-key
microsoft.network/virtualnetworks privateLinkServiceNetworkPolicies=Enabled
microsoft.network/virtualnetworks/subnets privateLinkServiceNetworkPolicies=Enabled
microsoft.network/publicipaddresses publicIPAddressVersion=IPv4 idleTimeoutInMinutes=4 ipAddress=? fqdn=? protectionMode=VirtualNetworkInherited
microsoft.network/networkinterfaces nicType=Standard privateIPAddress=? privateIPAddressVersion=IPv4 privateIPAllocationMethod=Dynamic primary=true
microsoft.network/loadbalancers idleTimeoutInMinutes=4 loadDistribution=Default privateIPAllocationMethod=Dynamic
microsoft.keyvault/vaults enableSoftDelete=true softDeleteRetentionInDays=90 vaultUri=? provisioningState=?
microsoft.web/serverfarms kind=* maximumElasticWorkerCount=1
microsoft.web/sites kind=* enabled=true clientAffinityEnabled=true clientCertMode=Required hostNameSslStates=? customDomainVerificationId=?
microsoft.web/sites keyVaultReferenceIdentity=SystemAssigned containerSize=* ipMode=IPv4 reserved=*
microsoft.sql/servers version=12.0 minimalTlsVersion=1.2
microsoft.sql/servers/databases collation=SQL_Latin1_General_CP1_CI_AS catalogCollation=SQL_Latin1_General_CP1_CI_AS maxSizeBytes=*
microsoft.sql/servers/databases requestedBackupStorageRedundancy=Geo maintenanceConfigurationId=* availabilityZone=NoPreference
microsoft.compute/virtualmachines osDisk.name=* osDisk.osType=* osDisk.diskSizeGB=* osDisk.caching=* managedDisk.id=* deleteOption=Detach
microsoft.compute/virtualmachines provisionVMAgent=true allowExtensionOperations=true requireGuestProvisionSignal=true patchMode=* assessmentMode=ImageDefault
microsoft.containerregistry/registries networkRuleBypassOptions=AzureServices retentionPolicy.days=7 trustPolicy.type=Notary exportPolicy.status=enabled
microsoft.servicebus/namespaces minimumTlsVersion=1.2
microsoft.servicebus/namespaces/queues lockDuration=PT1M maxDeliveryCount=10 maxSizeInMegabytes=1024 status=Active enableBatchedOperations=true
microsoft.operationalinsights/workspaces retentionInDays=30 publicNetworkAccessForIngestion=Enabled publicNetworkAccessForQuery=Enabled dailyQuotaGb=-1
microsoft.authorization/roleassignments principalType=*
`

var defaultsByType = sync.OnceValue(func() map[string][]string {
	all := map[string][]string{}
	for line := range strings.Lines(strings.TrimSpace(knownDefaults)) {
		words := strings.Fields(line)
		all[words[0]] = append(all[words[0]], words[1:]...)
	}
	return all
})

const (
	workedOut = "*"
	changing  = "?"
)

func defaultOf(t catalog.Type, path value.Path) (given string, listed bool) {
	pattern := "." + path.Pattern()
	for _, key := range []string{fold(t.Name), "*"} {
		for _, entry := range defaultsByType()[key] {
			if field, given, _ := strings.Cut(entry, "="); strings.HasSuffix(pattern, "."+field) {
				return given, true
			}
		}
	}
	return "", false
}

// isDefault reports whether a live value is what the service gives a field that
// nobody set. For a field that is not listed, that is false, zero or off.
func isDefault(t catalog.Type, n plan.Node) bool {
	text := n.Live.Text()
	if given, listed := defaultOf(t, n.Path); listed {
		return given == workedOut || given == changing || strings.EqualFold(given, text)
	}
	switch fold(text) {
	case "", "false", "0", "disabled", "none":
		return !n.Live.Container()
	}
	return false
}
