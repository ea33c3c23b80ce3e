package rules

import (
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

func unencrypted(p *linting.Pass) {
	for _, r := range p.Resources {
		key := "Encrypted"
		switch r.Type {
		case "AWS::RDS::DBInstance", "AWS::RDS::DBCluster", "AWS::Neptune::DBCluster", "AWS::DocDB::DBCluster":
			key = "StorageEncrypted"
		case "AWS::EFS::FileSystem", "AWS::EC2::Volume":
		default: // these are encrypted unless they say otherwise, or follow the account's default
			walk(r.Body, func(_ value.Value, f value.Field) {
				isSwitch := slices.Contains([]string{"Encrypted", "AtRestEncryptionEnabled", "SqsManagedSseEnabled"}, f.Key)
				if isSwitch && linting.Is(f.Value, "false") && lacks(r, "KmsMasterKeyId") {
					p.Report(r, f.Value, "its storage is not encrypted").Fix("set "+f.Key+": true").Set(f.Value, true)
				}
			})
			continue
		}
		// A copy, and a member of a cluster, are encrypted if their source is.
		copied := !lacks(r, "SourceDBInstanceIdentifier", "SourceDBClusterIdentifier", "DBSnapshotIdentifier",
			"SnapshotIdentifier", "SnapshotId")
		member := r.Type == "AWS::RDS::DBInstance" && !lacks(r, "DBClusterIdentifier")
		offByDefault := lacks(r, key) && !copied && !member
		if v := r.Body.Get(key); offByDefault || linting.Is(v, "false") {
			p.Report(r, linting.Or(v, r.Body), "its storage is not encrypted").
				Fix("set "+key+": true; changing it later replaces the resource").Set(r.Body, true, key)
		}
	}
}

func noBackups(p *linting.Pass, r *lexicon.Resource) {
	if v := r.Body.Get("BackupRetentionPeriod"); linting.Is(v, "0") && lacks(r, "SourceDBInstanceIdentifier") {
		p.Report(r, v, "a retention of 0 days turns backups off")
	}
}

func plainSecrets(p *linting.Pass) {
	for _, r := range p.Resources {
		catalog.Lookup(r.Type).Credentials(r.Body, func(name string, v value.Value) {
			p.Report(r, v, "%s holds a secret as a plain value, which whoever reads the stack can see", name).
				Fix("use a {{resolve:secretsmanager:…}} reference, or a NoEcho parameter")
			p.Conceal(v)
		})
	}
}

func secretParameters(p *linting.Pass) {
	for _, f := range p.Document.Get("Parameters").Fields() {
		kind := f.Value.Get("Type")
		fallback := f.Value.Get("Default")
		switch {
		case kind.Str() != "String" || !secret.Likely(f.Key, "any text") || f.Value.Get("AllowedValues").Defined():
		case !template.NoEcho(f.Value):
			p.Report(nil, kind, "parameter %s takes a secret, and lacks NoEcho", f.Key).Fix("pass { NoEcho: true } as the third argument")
			p.Conceal(fallback)
		case secret.Likely(f.Key, fallback.Text()):
			p.Report(nil, fallback, "parameter %s has a secret as its default, which NoEcho does not hide", f.Key)
		}
	}
}
