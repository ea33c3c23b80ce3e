package catalog

import "strings"

// StoresData reports whether deleting a resource of this type loses what no
// template can bring back. A queue, whose messages are only passing through, does not count.
func (t *Type) StoresData() bool {
	_, name, _ := strings.Cut(t.Name, "::")
	switch name {
	case "S3::Bucket", "S3Express::DirectoryBucket", "S3Outposts::Bucket", "S3Tables::TableBucket", "S3Tables::Table",
		"S3Vectors::VectorBucket", "S3Vectors::Index", "S3Files::FileSystem", "Lightsail::Bucket", "MediaStore::Container",
		"EC2::Volume", "EFS::FileSystem", "FSx::FileSystem", "FSx::Volume", "FSx::StorageVirtualMachine", "FSx::Snapshot",
		"Lightsail::Disk", "WorkspacesInstances::Volume", "WorkSpaces::Workspace",
		"DynamoDB::Table", "DynamoDB::GlobalTable", "Serverless::SimpleTable", "SDB::Domain", "Cassandra::Keyspace", "Cassandra::Table",
		"RDS::DBInstance", "RDS::DBCluster", "RDS::GlobalCluster", "DSQL::Cluster", "Lightsail::Database",
		"DocDB::DBCluster", "DocDB::DBInstance", "DocDBElastic::Cluster", "Neptune::DBCluster", "Neptune::DBInstance", "NeptuneGraph::Graph",
		"Redshift::Cluster", "RedshiftServerless::Namespace", "RedshiftServerless::Snapshot", "QLDB::Ledger",
		"Timestream::Database", "Timestream::Table", "Timestream::InfluxDBInstance", "Timestream::InfluxDBCluster",
		"ODB::CloudVmCluster", "ODB::CloudAutonomousVmCluster", "Glue::Database", "Glue::Table",
		"ElastiCache::CacheCluster", "ElastiCache::ReplicationGroup", "ElastiCache::ServerlessCache", "MemoryDB::Cluster",
		"Elasticsearch::Domain", "OpenSearchService::Domain", "OpenSearchServerless::Collection", "OpenSearchServerless::Index", "Kendra::Index",
		"Kinesis::Stream", "KinesisVideo::Stream", "MSK::Cluster", "MSK::ServerlessCluster", "MSK::Topic", "AmazonMQ::Broker", "Events::Archive",
		"KMS::Key", "KMS::ReplicaKey", "PaymentCryptography::Key", "SecretsManager::Secret", "ACMPCA::CertificateAuthority",
		"Backup::BackupVault", "Backup::LogicallyAirGappedBackupVault",
		"Logs::LogGroup", "CloudTrail::EventDataStore", "APS::Workspace", "SecurityLake::DataLake",
		"ECR::Repository", "ECR::PublicRepository", "CodeCommit::Repository", "CodeArtifact::Repository", "CodeArtifact::Domain",
		"Cognito::UserPool", "DirectoryService::MicrosoftAD", "DirectoryService::SimpleAD", "Organizations::Account",
		"HealthLake::FHIRDatastore", "HealthImaging::Datastore", "IoTAnalytics::Datastore", "SageMaker::FeatureGroup",
		"CloudFront::KeyValueStore", "EKS::Cluster":
		return true
	}
	return false
}

// TakesSnapshots reports whether the policy Snapshot has an effect on this type.
func (t *Type) TakesSnapshots() bool {
	switch t.Name {
	case "AWS::EC2::Volume", "AWS::RDS::DBCluster", "AWS::RDS::DBInstance", "AWS::DocDB::DBCluster", "AWS::Neptune::DBCluster",
		"AWS::Redshift::Cluster", "AWS::ElastiCache::CacheCluster", "AWS::ElastiCache::ReplicationGroup":
		return true
	}
	return false
}
