package catalog

import (
	"cmp"
	"encoding/base64"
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
	if fields := v.Fields(); len(fields) == 1 && isFunctionName(fields[0].Key) {
		if arguments := fields[0].Value.Items(); fields[0].Key == "Fn::If" && len(arguments) == 3 {
			t.credentials(path, name, arguments[1], found)
			t.credentials(path, name, arguments[2], found)
			return
		}
		for _, leaf := range v.Leaves() {
			inScript := path.Last() == "UserData" && secret.Assigned(leaf.Str())
			if inScript || secret.Recognizable(leaf.Str()) {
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
		if setting := settingName(v); f.Key == "Value" && setting != "" {
			inner = setting
		}
		t.credentials(path.Key(f.Key), inner, f.Value, found)
	}
	if v.Kind() != value.KindString && v.Kind() != value.KindNumber {
		return
	}
	if text := v.Text(); text != "" && !strings.Contains(text, "{{resolve:") && t.isCredential(path, name, text) {
		found(name, v)
	}
}

func isFunctionName(key string) bool { return key == "Ref" || strings.HasPrefix(key, "Fn::") }

// settingName returns the name of a pair such as {Name, Value}, unless its value only says where CodeBuild finds the secret.
func settingName(pair value.Value) string {
	if source := pair.Get("Type").Str(); source == "PARAMETER_STORE" || source == "SECRETS_MANAGER" {
		return ""
	}
	return cmp.Or(pair.Get("Name").Str(), pair.Get("OptionName").Str())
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
