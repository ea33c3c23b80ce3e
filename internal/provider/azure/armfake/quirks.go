package armfake

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

// What single providers do, where it departs from the contract. Each was seen in recorded traffic, or is in the provider's documentation.

func hasPrefix(id string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(typeOf(id), prefix) })
}

func needsLocation(id string) bool {
	return parentOf(id) == "" && catalog.Find(typeName(id)).Located() && !hasPrefix(id, "microsoft.authorization/", "microsoft.consumption/", "microsoft.management/",
		"microsoft.insights/diagnosticsettings", "microsoft.resources/tags", "microsoft.subscription/")
}

// comesWithParent reports whether a provider makes id by itself.
func comesWithParent(id string) bool {
	implicit := []string{
		"blobservices", "fileservices", "queueservices", "tableservices", "eventhubendpoints", "backupfabrics", "protectioncontainers",
		"triggers", "host", "iothubkeys", "hubroutetables", "authorizationrules",
	}
	return slices.Contains(implicit, path.Base(typeOf(id))) || typeOf(id) == "microsoft.documentdb/databaseaccounts/apis"
}

func dropsTags(id string) bool {
	return hasPrefix(id, "microsoft.documentdb/databaseaccounts/", "microsoft.keyvault/vaults/keys")
}

func tagLimit(id string) int {
	if hasPrefix(id, "microsoft.network/dnszones", "microsoft.network/privatednszones", "microsoft.automation/", "microsoft.cdn/") {
		return 15
	}
	return 50
}

func appSecrets(o Object) []Object {
	return objects(object(o, "properties", "configuration")["secrets"])
}

// quirk answers a request that its provider does not treat as the others do.
func (s *Server) quirk(r *http.Request, body []byte) (response, bool) {
	id := r.URL.Path
	exists := s.find(id) != nil
	isCollection := strings.Count(strings.Trim(id, "/"), "/")%2 == 0
	switch kind, method := typeOf(id), r.Method; {
	case isCollection:
	case kind == "microsoft.servicebus/namespaces/topics/subscriptions" && method == http.MethodGet && !exists:
		return refuse(http.StatusNotFound, "SubscriptionNotFound", "Subscription does not exist"), true
	case kind == "microsoft.apimanagement/service/products/apis" && method == http.MethodGet:
		return response{status: http.StatusMethodNotAllowed, body: Object{"Message": "The requested resource does not support http method 'GET'."}}, true
	case method == http.MethodHead && exists:
		return response{status: http.StatusNoContent}, true
	case method == http.MethodHead:
		return response{status: http.StatusNotFound}, true
	case method == http.MethodDelete && hasPrefix(id, "microsoft.keyvault/vaults/"):
		return refuse(http.StatusBadRequest, "DisallowedResourceOperation", "The operation 'delete' on this resource type is disallowed."), true
	case method == http.MethodDelete && strings.HasSuffix(kind, "servers/configurations"):
		return response{status: http.StatusMethodNotAllowed}, true
	case method == http.MethodPut && kind == "microsoft.app/containerapps":
		var app Object
		_ = json.Unmarshal(body, &app) // put refuses what is no JSON
		if slices.ContainsFunc(appSecrets(app), func(secret Object) bool { return secret["value"] == nil && secret["keyVaultUrl"] == nil }) {
			return refuse(http.StatusBadRequest, "ContainerAppSecretInvalid", "A secret needs a value or a keyVaultUrl."), true
		}
	}
	return response{}, false
}

// lockOn returns a lock that forbids a method on id, or "".
func (s *Server) lockOn(id, method string) string {
	for _, lock := range s.resources {
		lockID := text(lock["id"])
		if typeOf(lockID) != "microsoft.authorization/locks" || typeOf(id) == typeOf(lockID) {
			continue
		}
		scope, _ := split(lockID)
		forbids := method == http.MethodDelete || object(lock, "properties")["level"] == "ReadOnly"
		if forbids && below(id+"/", scope) {
			return lockID
		}
	}
	return ""
}

// patchTags implements the Tags API on the resource or group id.
func (s *Server) patchTags(id string, data []byte) response {
	var body Object
	subject := s.find(id)
	if err := json.Unmarshal(data, &body); err != nil || subject == nil || dropsTags(id) {
		return notFound(id)
	}
	tags := clone(object(subject, "tags"))
	for name, v := range object(body, "properties", "tags") {
		maps.DeleteFunc(tags, func(other string, _ any) bool { return strings.EqualFold(other, name) })
		if body["operation"] == "Merge" {
			tags[name] = v
		}
	}
	if breaksTagLimits(id, tags) {
		return invalidTags()
	}
	s.writes++
	subject["etag"] = fmt.Sprintf(`W/"%d"`, s.writes)
	subject["tags"] = tags
	return ok(Object{"properties": Object{"tags": tags}})
}

func breaksTagLimits(id string, tags Object) bool {
	return len(tags) > tagLimit(id) || slices.ContainsFunc(slices.Collect(maps.Values(tags)), func(v any) bool { return len(text(v)) > 256 })
}

func invalidTags() response {
	return refuse(http.StatusBadRequest, "InvalidTag", "There are too many tags, or one is too long.")
}

// vaultSecret answers as a vault's own API does, at /vaults/<vault>/secrets/<name>.
func (s *Server) vaultSecret(vault, name string) response {
	for key, secret := range s.resources {
		if strings.HasSuffix(key, "/microsoft.keyvault/vaults/"+vault+"/secrets/"+name) {
			return ok(Object{"value": object(secret, "properties")["value"]})
		}
	}
	return refuse(http.StatusNotFound, "SecretNotFound", "The vault has no such secret.")
}

func (s *Server) isUnregistered(namespace string) bool {
	return slices.ContainsFunc(s.settings.Unregistered, func(other string) bool { return strings.EqualFold(other, namespace) })
}

// register takes effect only after its answer.
func (s *Server) register(namespace string) response {
	s.settings.Unregistered = slices.DeleteFunc(s.settings.Unregistered, func(other string) bool { return strings.EqualFold(other, namespace) })
	return ok(Object{"namespace": namespace, "registrationState": "Registering"})
}
