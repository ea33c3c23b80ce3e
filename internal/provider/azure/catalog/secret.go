package catalog

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Secrets calls found with each part of a resource's body that is a secret.
// The schemas flag only some, so names count too.
func (t Type) Secrets(body value.Value, found func(value.Value)) {
	t.secrets(body, t.Schema, found)
	if t.Is("Microsoft.KeyVault/vaults/secrets") {
		found(body.Get("properties", "value"))
	}
}

func (t Type) secrets(v value.Value, s *schema.Type, found func(value.Value)) {
	s = s.For(v)
	for _, item := range v.Items() {
		t.secrets(item, s.Element(), found)
	}
	for _, f := range v.Fields() {
		name := f.Key
		if name == "value" && v.Get("name").Str() != "" { // a setting: {name, value}
			name = v.Get("name").Str()
		}
		if isSecret(name, s.Field(f.Key), f.Value) {
			found(f.Value)
		} else if strings.EqualFold(f.Key, "secrets") && f.Value.Kind() == value.KindArray {
			for _, item := range f.Value.Items() {
				found(item.Get("value"))
			}
		} else {
			t.secrets(f.Value, s.Child(f.Key), found)
		}
	}
}

func isSecret(name string, f *schema.Field, v value.Value) bool {
	name = strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(name))
	switch {
	case f != nil && f.Flags.Has(schema.Sensitive), name == "protectedsettings", name == "protectedparameters":
		return true
	case v.Kind() != value.KindString, f != nil && IsEnum(f.Type):
		return false
	case f != nil && f.Flags.Has(schema.WriteOnly) && strings.HasSuffix(name, "key"):
		return true
	}
	return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

var secretEndings = []string{
	"password", "passphrase", "secret", "securevalue", "connectionstring", "customdata", "token",
	"accesskey", "accountkey", "apikey", "sharedkey", "privatekey", "primarykey", "secondarykey", "secretkey", "authorizationkey",
}
