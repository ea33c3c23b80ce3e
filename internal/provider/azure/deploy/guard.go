package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
	"github.com/cantor-iac/cantor/internal/provider/azure/template"
)

// keeps says what would be lost with o and must not be, or returns "".
func (s *session) keeps(ctx context.Context, o *orphan, listing []value.Value, seen map[string]*orphan) string {
	for _, r := range s.resources {
		switch {
		case s.Destroy:
		case r.id == "" && (!r.derived || strings.HasPrefix(fold(r.Type)+"/", fold(o.kind.Name)+"/")), template.IsDeployment(r.Type):
			return "it may be what " + r.Name + " declares"
		case isBelow(r.id, o.id):
			return "it holds " + r.Name + ", which is still declared"
		}
	}
	if strings.EqualFold(o.id, s.groupID) && !s.Destroy && slices.ContainsFunc(s.resources, s.needsRecord) {
		return "it holds the record of resources that are still declared"
	}
	if o.kind.Is(groupType) {
		var err error
		if listing, err = s.client.List(ctx, o.id+"/resources", resourcesVersion); err != nil {
			return "its contents cannot be listed: " + err.Error()
		}
	}
	kept := 0
	for _, item := range listing {
		id := item.Get("id").Str()
		inner := seen[fold(id)]
		// A server's master database, for one, is the service's own and goes with it.
		madeByService := item.Get("managedBy").Str() != "" || strings.Contains(item.Get("kind").Str(), "system")
		partOfIt := madeByService && !o.kind.Is(groupType)
		if isBelow(id, o.id) && !inner.doomed() && !partOfIt {
			kept++
		}
	}
	if kept > 0 {
		return fmt.Sprintf("it holds foreign resources (%d)", kept)
	}
	return ""
}

// doomed reports whether o is gone, or planned to go. A nil orphan is neither.
func (o *orphan) doomed() bool {
	if o == nil {
		return false
	}
	planned := o.entry != nil && o.entry.Action == plan.Delete
	return o.gone || planned
}

// strangersIn names the children in o's body that are somebody else's, or returns "". It takes a
// record or a declaration to tell: what older tools applied and source has dropped has neither.
func (s *session) strangersIn(ctx context.Context, o *orphan, live value.Value) string {
	parts := s.unrecordedParts(o, live)
	declared := s.byID[fold(o.id)]
	noRecord := declared == nil && tag(live, tagID) == ""
	if len(parts) == 0 || !o.kind.KeepsTags() || noRecord {
		return ""
	}
	if declared != nil {
		body := s.resolve(ctx, declared, declared.Body).want
		parts = slices.DeleteFunc(parts, func(part string) bool { return inlines(body, part) || s.byID[fold(o.id+"/"+part)] != nil })
	}
	if len(parts) == 0 {
		return ""
	}
	return "it holds foreign resources: " + strings.Join(parts, ", ")
}

// unrecordedParts returns the child resources in o's own body, such as subnets, that its ledger does not know.
func (s *session) unrecordedParts(o *orphan, live value.Value) (parts []string) {
	l := s.ledgerOf(o.id, live)
	for _, f := range live.Get("properties").Fields() {
		if !catalog.Writable(o.kind.Schema.Child("properties"), f.Key) {
			continue
		}
		for i, key := range elementKeys(f.Value) {
			part := f.Key + "/" + key
			id := f.Value.Items()[i].Get("id").Str()
			recorded := l.facts[(&comparison{}).fact("field", value.Keys("properties", f.Key).Keyed(key, i))] || l.names(part) || s.record.names(o.id+"/"+part)
			// An element whose ID lies elsewhere is a reference to another resource.
			contained := id == "" || isBelow(id, o.id)
			if !recorded && contained && catalog.Find(o.kind.Name+"/"+f.Key).Schema != nil {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// inlines reports whether r's own body declares a child, as a network does its subnets.
func (r *resource) inlines(child string) bool {
	if r.state != nil {
		return inlines(r.state.want, child)
	}
	return inlines(r.Body, child)
}

func inlines(body value.Value, child string) bool {
	list, name, _ := strings.Cut(child, "/")
	return slices.ContainsFunc(armexpr.Get(body, "properties", list).Items(), func(item value.Value) bool { return strings.EqualFold(elementKey(item), name) })
}

// storesData reports whether deleting a resource of this type loses data or keys.
func storesData(t catalog.Type) bool {
	name := fold(t.Name)
	namespace, _, _ := strings.Cut(strings.TrimPrefix(name, "microsoft."), "/")
	switch lastSegment(name) {
	case "resourcegroups", "disks", "snapshots", "images", "databases", "sqldatabases", "mongodbdatabases", "cassandrakeyspaces",
		"gremlindatabases", "collections", "graphs", "tables", "containers", "shares", "queues", "topics", "eventhubs",
		"volumes", "capacitypools", "keys", "secrets", "vaults", "backupvaults", "sqlpools", "keyvalues", "certificates",
		"backupinstances", "protecteditems", "restorepointcollections", "restorepoints", "fhirservices", "dicomservices", "ledgers":
		return true
	case "subscriptions":
		return namespace == "servicebus"
	}
	return t.Segments() == 1 && slices.Contains([]string{
		"storage", "storagecache", "sql", "documentdb", "dbforpostgresql", "dbformysql", "dbformariadb", "keyvault", "cache",
		"containerregistry", "servicebus", "eventhub", "operationalinsights", "kusto", "synapse", "search", "netapp",
		"datalakestore", "appconfiguration", "elasticsan", "databricks", "machinelearningservices",
	}, namespace)
}

// isSetting reports whether a is a fixed part of its parent, which cannot be deleted by itself.
func (a address) isSetting() bool {
	name := a.kind.Schema.Child("name")
	hasOneName := name != nil && len(name.Enum) == 1
	namePicksShape := a.kind.Schema != nil && a.kind.Schema.Discriminator == "name"
	fixedName := hasOneName || namePicksShape
	// A database server has all its configurations from the start, and none has a DELETE.
	isConfiguration := strings.HasPrefix(fold(a.kind.Name), "microsoft.dbfor") && strings.HasSuffix(fold(a.kind.Name), "configurations")
	return (a.kind.Segments() > 1 && fixedName) || isConfiguration || a.kind.Is(accessPoliciesType) || a.kind.Is(tagsType)
}

// goesOnlyWithParent reports whether ARM has no DELETE for a. A vault's own API removes its secrets and keys.
func (a address) goesOnlyWithParent() bool {
	return a.isSetting() || a.kind.Is("Microsoft.KeyVault/vaults/secrets") || a.kind.Is("Microsoft.KeyVault/vaults/keys")
}
