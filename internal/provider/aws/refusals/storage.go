package refusals

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func (c *checker) table(p value.Value) {
	globals := plainItems(p.Get("GlobalSecondaryIndexes"))
	for _, holder := range append(globals, p) {
		switch {
		case is(p.Get("BillingMode"), "PAY_PER_REQUEST"):
			// Zero capacity is how a table leaves the provisioned mode.
			if above(holder.Get("ProvisionedThroughput", "ReadCapacityUnits"), value.Number(0)) {
				c.forbid(holder, "with the BillingMode PAY_PER_REQUEST", "ProvisionedThroughput")
			}
		case c.lacks(p, "BillingMode"), is(p.Get("BillingMode"), "PROVISIONED"):
			c.require(holder, "unless the BillingMode is PAY_PER_REQUEST", "ProvisionedThroughput")
		}
	}
	c.oneOf(p, "BillingMode", "PROVISIONED", "PAY_PER_REQUEST")
	c.Unique(p.Get("GlobalSecondaryIndexes"), "IndexName")
	if is(p.Get("TimeToLiveSpecification", "Enabled"), "true") {
		c.require(p.Get("TimeToLiveSpecification"), "where it is enabled", "AttributeName")
	}
	for _, index := range slices.Concat(plainItems(p.Get("GlobalSecondaryIndexes")), plainItems(p.Get("LocalSecondaryIndexes"))) {
		if projection := index.Get("Projection"); is(projection.Get("ProjectionType"), "INCLUDE") {
			c.require(projection, "for the ProjectionType INCLUDE", "NonKeyAttributes")
		}
	}
	switch keys := p.Get("KeySchema").Items(); {
	case len(keys) == 1:
		c.forbid(p, "on a table without a RANGE key", "LocalSecondaryIndexes")
	case len(keys) == 2 && is(keys[0].Get("KeyType"), "HASH") && is(keys[1].Get("KeyType"), "HASH"):
		c.Field(keys[1], "KeyType", "must be RANGE in the second key")
	}
	c.tableKeys(p, slices.Concat([]value.Value{p}, globals, plainItems(p.Get("LocalSecondaryIndexes"))))
}

// tableKeys checks that the attributes defined are exactly those that the table and its indexes have as keys.
func (c *checker) tableKeys(p value.Value, keyed []value.Value) {
	definitions := p.Get("AttributeDefinitions")
	writtenOut := func(keys ...string) bool {
		return !c.partial && !slices.ContainsFunc(keys, func(key string) bool {
			written := p.Get(key).JSON()
			return strings.Contains(written, `"Fn::If"`) || strings.Contains(written, `"AttributeName":{`) || p.Get(key).Object() != nil
		})
	}
	used := map[string]bool{}
	for _, holder := range keyed {
		for i, key := range plainItems(holder.Get("KeySchema")) {
			name := key.Get("AttributeName")
			used[name.Text()] = true
			defined := slices.ContainsFunc(definitions.Items(), func(d value.Value) bool { return d.Get("AttributeName").Text() == name.Text() })
			if !defined && text(name) != "" && writtenOut("AttributeDefinitions") {
				c.Field(key, "AttributeName", "is not among the AttributeDefinitions")
			}
			c.oneOf(key, "KeyType", "HASH", "RANGE")
			if i == 0 && is(key.Get("KeyType"), "RANGE") && writtenOut("KeySchema", "GlobalSecondaryIndexes", "LocalSecondaryIndexes") {
				c.Field(key, "KeyType", "must be HASH in the first key")
			}
		}
	}
	c.Unique(definitions, "AttributeName")
	for _, definition := range plainItems(definitions) {
		c.oneOf(definition, "AttributeType", "S", "N", "B")
		name := text(definition.Get("AttributeName"))
		if name != "" && !used[name] && writtenOut("KeySchema", "GlobalSecondaryIndexes", "LocalSecondaryIndexes") {
			c.Field(definition, "AttributeName", "is no key of the table or of an index: define only those")
		}
	}
}

func (c *checker) masterPassword(p value.Value) {
	if is(p.Get("ManageMasterUserPassword"), "true") {
		c.forbid(p, "together with ManageMasterUserPassword", "MasterUserPassword")
	}
	if is(p.Get("StorageEncrypted"), "false") && c.lacks(p, "SourceDBInstanceIdentifier", "DBSnapshotIdentifier", "SnapshotIdentifier") {
		c.forbid(p, "for storage that is not encrypted", "KmsKeyId")
	}
}

func (c *checker) fileSystem(p value.Value) {
	if is(p.Get("ThroughputMode"), "provisioned") {
		c.require(p, "for this ThroughputMode", "ProvisionedThroughputInMibps")
	}
}

// databaseSources are the properties with which an instance takes its storage and its login from elsewhere.
var databaseSources = []string{
	"DBClusterIdentifier", "DBSnapshotIdentifier", "DBClusterSnapshotIdentifier", "SourceDBInstanceIdentifier",
	"SourceDBClusterIdentifier", "SourceDbiResourceId", "SourceDBInstanceAutomatedBackupsArn",
}

func (c *checker) database(p value.Value) {
	if is(p.Get("Engine"), "mysql", "mariadb", "postgres") && c.lacks(p, databaseSources...) {
		c.require(p, "for a new database", "AllocatedStorage")
		if c.given(p.Get("MasterUsername")) {
			c.atLeastOne(p, "MasterUserPassword", "ManageMasterUserPassword")
		}
		c.matches(p, "DBName", `^[A-Za-z]\w*$`, `letters, digits and "_", starting with a letter`)
		if is(p.Get("StorageType"), "gp3") {
			c.between(p, "AllocatedStorage", 20, 65536)
		}
	}
	c.masterPassword(p)
	if is(p.Get("MultiAZ"), "true") {
		c.forbid(p, "together with MultiAZ", "AvailabilityZone")
	}
	if is(p.Get("StorageType"), "io1", "io2") && c.lacks(p, "DBClusterIdentifier") {
		c.require(p, "for this StorageType", "Iops")
	}
	if above(p.Get("MonitoringInterval"), value.Number(0)) {
		c.require(p, "beside MonitoringInterval", "MonitoringRoleArn")
	}
	c.notAbove(p, "AllocatedStorage", "MaxAllocatedStorage")
}

func (c *checker) replicationGroup(p value.Value) {
	if is(p.Get("AutomaticFailoverEnabled"), "true") && is(p.Get("NumCacheClusters"), "1") {
		c.Field(p, "NumCacheClusters", "must be at least 2 for automatic failover")
	}
	if is(p.Get("AutomaticFailoverEnabled"), "false") && is(p.Get("MultiAZEnabled"), "true") {
		c.Field(p, "MultiAZEnabled", "needs AutomaticFailoverEnabled")
	}
	if c.given(p.Get("AuthToken")) {
		c.require(p, "beside AuthToken", "TransitEncryptionEnabled")
	}
}

func (c *checker) blockDevices(p value.Value) {
	for _, device := range plainItems(p.Get("BlockDeviceMappings")) {
		c.matches(device, "VirtualName", `^ephemeral\d+$`, "ephemeral and a number")
		c.volume(device.Get("Ebs"))
	}
}

func (c *checker) volume(v value.Value) {
	c.oneOf(v, "VolumeType", "standard", "io1", "io2", "gp2", "gp3", "sc1", "st1")
	if is(v.Get("VolumeType"), "st1", "sc1") {
		c.between(v, "Size", 125, 16384)
		c.between(v, "VolumeSize", 125, 16384)
	}
	switch kind := v.Get("VolumeType"); {
	case is(kind, "io1", "io2"):
		c.require(v, "for this VolumeType", "Iops")
		most := 256000
		if is(kind, "io1") {
			most = 64000
		}
		c.between(v, "Iops", 100, most)
		c.forbid(v, "for this VolumeType", "Throughput")
	case is(kind, "gp3"):
		c.between(v, "Iops", 3000, 80000)
		c.between(v, "Throughput", 125, 2000)
	case is(kind, "gp2", "sc1", "st1", "standard"):
		c.forbid(v, "for this VolumeType", "Iops", "Throughput")
	}
}
