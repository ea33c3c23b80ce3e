package catalog

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
)

//go:embed data/tags.tsv
var tagSupport schema.Table // folded type, whether it keeps tags

// KeepsTags reports whether Azure stores the tags that a resource of this type is given.
// Many schemas have a field for tags that the service drops, so Microsoft's table decides.
func (t Type) KeepsTags() bool {
	if row, listed := tagSupport.Lookup(strings.ToLower(t.Name)); listed {
		hasNoField := t.Schema != nil && t.Schema.Field("tags") == nil
		return row.Column(1) == "yes" && !hasNoField
	}
	if t.Segments() == 1 {
		return t.Taggable()
	}
	// The table lacks the newer children. Those that ARM tracks itself, tags and all, need a location.
	location := t.Schema.Field("location")
	return t.Taggable() && location != nil && location.Flags.Has(schema.Required)
}

// fewTags are the beginnings of the types that allow 15 tags, by
// https://learn.microsoft.com/azure/azure-resource-manager/management/tag-resources#limitations
// and, for secrets, by Key Vault's own limit.
var fewTags = []string{
	"microsoft.automation/", "microsoft.cdn/", "microsoft.network/dnszones", "microsoft.network/privatednszones",
	"microsoft.operationalinsights/workspaces/savedsearches", "microsoft.keyvault/vaults/",
}

// MaxTags returns how many tags a resource of this type may have.
func (t Type) MaxTags() int {
	if slices.ContainsFunc(fewTags, func(prefix string) bool { return strings.HasPrefix(strings.ToLower(t.Name), prefix) }) {
		return 15
	}
	return 50
}
