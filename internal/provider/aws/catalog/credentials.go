package catalog

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Credentials calls found with each password, key or token that is written out in
// a resource's properties, and with its name. It is narrower than [Type.Secret]: of
// a function's environment and of user data it takes only what looks like one.
func (t *Type) Credentials(properties value.Value, found func(name string, v value.Value)) {
	t.credentials(nil, "", properties, found)
}

func (t *Type) credentials(path value.Path, name string, v value.Value, found func(string, value.Value)) {
	if fields := v.Fields(); len(fields) == 1 && (fields[0].Key == "Ref" || strings.HasPrefix(fields[0].Key, "Fn::")) {
		if arguments := fields[0].Value.Items(); fields[0].Key == "Fn::If" && len(arguments) == 3 {
			t.credentials(path, name, arguments[1], found)
			t.credentials(path, name, arguments[2], found)
			return
		}
		for _, leaf := range v.Leaves() {
			if secret.Recognizable(leaf.Str()) || path.Last() == "UserData" && secret.Assigned(leaf.Str()) {
				found(name, leaf)
			}
		}
		return
	}
	for i, item := range v.Items() {
		t.credentials(path.Index(i), name, item, found)
	}
	for _, f := range v.Fields() {
		inner := f.Key
		if setting := cmp.Or(v.Get("Name").Str(), v.Get("OptionName").Str()); f.Key == "Value" && setting != "" && !slices.Contains([]string{"PARAMETER_STORE", "SECRETS_MANAGER"}, v.Get("Type").Str()) {
			inner = setting
		}
		t.credentials(path.Key(f.Key), inner, f.Value, found)
	}
	if text := v.Text(); (v.Kind() == value.KindString || v.Kind() == value.KindNumber) && text != "" && !strings.Contains(text, "{{resolve:") && t.isCredential(path, name, text) {
		found(name, v)
	}
}

func (t *Type) isCredential(path value.Path, name, text string) bool {
	switch key := path.Last(); {
	case key == "UserData":
		script, _ := base64.StdEncoding.DecodeString(text) // what is no base64 is read as it is
		return secret.Assigned(text) || secret.Assigned(string(script))
	case secretName(key):
		// Systems Manager documents and cfn-init fill in {{name}}.
		placeholder := strings.HasPrefix(text, "{{") && strings.HasSuffix(text, "}}")
		return text != "true" && text != "false" && !strings.HasPrefix(text, "arn:") && !placeholder
	case name != key || t.Secret(path):
		return secret.Likely(name, text)
	}
	return secret.Recognizable(text)
}
