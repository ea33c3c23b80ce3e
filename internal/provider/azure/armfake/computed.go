package armfake

import (
	"path"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

// maxComputedDepth stops at types that contain themselves.
const maxComputedDepth = 4

// computeAll gives a resource each read-only property of its schema, with a made-up value.
func computeAll(id string, body Object) {
	compute(body, catalog.Find(typeName(id)).Schema, id, 0)
	for _, assigned := range object(body, "identity", "userAssignedIdentities") {
		if identity, isObject := assigned.(Object); isObject {
			identity["principalId"] = "principal-of-an-identity"
			identity["clientId"] = "client-of-an-identity"
		}
	}
}

func compute(o Object, t *schema.Type, id string, depth int) {
	if t == nil || depth > maxComputedDepth {
		return
	}
	for _, f := range t.Fields {
		inner, isObject := o[f.Name].(Object)
		switch {
		case isObject:
			compute(inner, f.Type, id, depth+1)
		case o[f.Name] != nil:
			for _, item := range objects(o[f.Name]) {
				isInlineChild := item["name"] != nil && f.Type.Element().Field("properties") != nil
				if isInlineChild {
					item["type"] = typeName(id) + "/" + f.Name
					item["id"] = id + "/" + f.Name + "/" + text(item["name"])
				}
				compute(item, f.Type.Element(), id, depth+1)
			}
		case f.Flags.Has(schema.ReadOnly) && f.Name != "id" && depth > 0:
			if v := madeUp(f.Name, f.Type, path.Base(id), depth); v != nil {
				o[f.Name] = v
			}
		}
	}
}

func madeUp(name string, t *schema.Type, owner string, depth int) any {
	switch {
	case t == nil, depth > maxComputedDepth, name == "id", strings.EqualFold(name, "provisioningState"):
		return nil
	case len(t.Enum) > 0:
		return t.Enum[0]
	}
	switch t.Kind {
	case schema.String:
		return "https://" + strings.ToLower(name) + "." + owner + ".example/"
	case schema.Number, schema.Integer:
		return 1
	case schema.Array:
		if item := madeUp(name, t.Element(), owner, depth+1); item != nil && t.Element().Kind == schema.String {
			return []any{item}
		}
	case schema.Object:
		o := Object{}
		for _, f := range t.Fields {
			if v := madeUp(f.Name, f.Type, owner, depth+1); v != nil {
				o[f.Name] = v
			}
		}
		return o
	}
	return nil
}
