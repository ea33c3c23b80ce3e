package catalog

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Secret reports whether the value at path is a secret or part of one: a
// password or key, a function's environment, or user data.
func (t *Type) Secret(path value.Path) bool {
	for i, step := range path {
		switch {
		case step.Element:
		case secretName(step.Key):
			// Of an object that is named like a secret, only some fields are one.
			if i == len(path)-1 || path[i+1].Element && i == len(path)-2 {
				return true
			}
		case i > 0 && step.Key == "Variables" && path[i-1].Key == "Environment":
			return true
		case step.Key == "EnvironmentVariables" && t.runsCode():
			return len(path) > i+1 && path.Last() != "Name" && path.Last() != "Type"
		case hasSuffix(step.Key, "Token", "Keytab", "ActivationKey", "ApiKey", "AccessKey", "Credential", "Secret"):
			if i == len(path)-1 && !hasSuffix(step.Key, "ServiceToken", "ClientToken") &&
				(t.Schema == nil || t.Flags(path).Has(schema.WriteOnly) || hasSuffix(step.Key, "Token", "Credential")) {
				return true
			}
		}
	}
	return false
}

func (t *Type) runsCode() bool {
	return slices.ContainsFunc([]string{"AWS::CodeBuild::", "AWS::Synthetics::", "AWS::Amplify::", "AWS::AppSync::"},
		func(service string) bool { return strings.HasPrefix(t.Name, service) })
}

func secretName(key string) bool {
	return hasSuffix(key, "Password", "Passwords", "Passphrase", "PrivateKey", "SecretKey", "SecretAccessKey", "SecretString",
		"ClientSecret", "client_secret", "AppSecret", "ApiKeySecret", "PreSharedKey", "ApiKeyValue", "AuthToken", "AccessToken", "UserData") &&
		key != "GenerateSecretString"
}

func hasSuffix(key string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool {
		return len(key) >= len(suffix) && strings.EqualFold(key[len(key)-len(suffix):], suffix)
	})
}

// HoldsSecret reports whether v, which lies at path, is a secret or has one inside.
// A boolean, such as ManageMasterUserPassword, is none.
func (t *Type) HoldsSecret(path value.Path, v value.Value) bool {
	for below, leaf := range v.Leaves() {
		if leaf.Empty() {
			continue
		}
		whole := slices.Concat(path, below)
		if t.Secret(whole) && (leaf.Kind() != value.KindBool || !secretName(whole.Last())) {
			return true
		}
	}
	return false
}
