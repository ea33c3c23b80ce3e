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
			isList := i == len(path)-2 && path[i+1].Element
			if i == len(path)-1 || isList {
				return true
			}
		case i > 0 && step.Key == "Variables" && path[i-1].Key == "Environment":
			return true
		case step.Key == "EnvironmentVariables" && t.runsCode():
			return len(path) > i+1 && path.Last() != "Name" && path.Last() != "Type"
		case hasSuffix(step.Key, "Token", "Keytab", "ActivationKey", "ApiKey", "AccessKey", "Credential", "Secret"):
			if i == len(path)-1 && t.secretLike(path) {
				return true
			}
		}
	}
	return false
}

// secretLike settles a name that may or may not be a secret's. Most that end in Key or Secret only
// point at one, so those count only where the service would not return them.
func (t *Type) secretLike(path value.Path) bool {
	key := path.Last()
	if hasSuffix(key, "ServiceToken", "ClientToken") { // an ARN, and a key for idempotence
		return false
	}
	return t.Schema == nil || t.Flags(path).Has(schema.WriteOnly) || hasSuffix(key, "Token", "Credential")
}
func (t *Type) runsCode() bool {
	return slices.ContainsFunc([]string{"AWS::CodeBuild::", "AWS::Synthetics::", "AWS::Amplify::", "AWS::AppSync::"},
		func(service string) bool { return strings.HasPrefix(t.Name, service) })
}

var secretSuffixes = []string{
	"Password", "Passwords", "Passphrase", "PrivateKey", "SecretKey", "SecretAccessKey", "SecretString", "ClientSecret",
	"client_secret", "AppSecret", "ApiKeySecret", "PreSharedKey", "ApiKeyValue", "AuthToken", "AccessToken", "UserData",
}

func secretName(key string) bool {
	return key != "GenerateSecretString" && hasSuffix(key, secretSuffixes...)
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
		isSwitch := leaf.Kind() == value.KindBool && secretName(whole.Last())
		if t.Secret(whole) && !isSwitch {
			return true
		}
	}
	return false
}
