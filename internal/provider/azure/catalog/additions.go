package catalog

import (
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/schema"
)

const (
	diagnosticSettings = "Microsoft.Insights/diagnosticSettings"
	// diagnosticsVersion is the one that everybody uses. The newest stable one, of 2016, has a single setting for each resource.
	diagnosticsVersion = "2021-05-01-preview"
)

// diagnosticsSchema describes diagnosticsVersion, since only stable versions are generated.
var diagnosticsSchema = sync.OnceValue(func() *schema.Type {
	text := &schema.Type{Kind: schema.String}
	flag := &schema.Type{Kind: schema.Boolean}
	object := func(name string, fields ...schema.Field) *schema.Type {
		t := &schema.Type{Kind: schema.Object, Name: name, Fields: fields}
		t.SortFields()
		return t
	}
	enabled := schema.Field{Name: "enabled", Type: flag, Flags: schema.Required}
	retention := object("RetentionPolicy", enabled, schema.Field{Name: "days", Type: &schema.Type{Kind: schema.Number}, Flags: schema.Required})
	settings := func(name, own string) *schema.Type {
		return &schema.Type{Kind: schema.Array, Elem: object(name, enabled,
			schema.Field{Name: "category", Type: text}, schema.Field{Name: own, Type: text}, schema.Field{Name: "retentionPolicy", Type: retention})}
	}
	properties := []schema.Field{
		{Name: "logs", Type: settings("LogSettings", "categoryGroup")},
		{Name: "metrics", Type: settings("MetricSettings", "timeGrain")},
	}
	for _, name := range []string{
		"workspaceId", "storageAccountId", "eventHubAuthorizationRuleId", "eventHubName", "serviceBusRuleId",
		"marketplacePartnerId", "logAnalyticsDestinationType",
	} {
		properties = append(properties, schema.Field{Name: name, Type: text})
	}
	return object(diagnosticSettings,
		schema.Field{Name: "name", Type: text, Flags: schema.Required},
		schema.Field{Name: "properties", Type: object("DiagnosticSettings", properties...)})
})
