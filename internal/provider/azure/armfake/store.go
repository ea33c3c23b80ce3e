package armfake

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

func text(v any) string {
	s, _ := v.(string)
	return s
}

func object(o Object, keys ...string) Object {
	for _, key := range keys {
		o, _ = o[key].(Object)
	}
	return o
}

func objects(v any) (all []Object) {
	items, _ := v.([]any)
	for _, item := range items {
		if o, ok := item.(Object); ok {
			all = append(all, o)
		}
	}
	return all
}

func clone(o Object) Object {
	out := Object{}
	data, err := json.Marshal(o)
	if err == nil && o != nil {
		err = json.Unmarshal(data, &out)
	}
	if err != nil {
		panic(err)
	}
	return out
}

func region(v any) string { return strings.ToLower(strings.ReplaceAll(text(v), " ", "")) }

func below(id, ancestor string) bool {
	return strings.HasPrefix(strings.ToLower(id), strings.ToLower(ancestor)+"/")
}

// split returns the scope of an ID, and its segments from the namespace on.
func split(id string) (scope string, segments []string) {
	at := strings.LastIndex(strings.ToLower(id), "/providers/")
	if at < 0 {
		return path.Dir(path.Dir(id)), []string{"Microsoft.Resources", "resourceGroups", path.Base(id)}
	}
	return id[:at], strings.Split(id[at+len("/providers/"):], "/")
}

func typeName(id string) string {
	_, segments := split(id)
	name := segments[0]
	for i := 1; i < len(segments); i += 2 {
		name += "/" + segments[i]
	}
	return name
}

func typeOf(id string) string { return strings.ToLower(typeName(id)) }

// parentOf returns the resource that id is a child or an extension of, or "".
func parentOf(id string) string {
	switch scope, segments := split(id); {
	case len(segments) > 3:
		return path.Dir(path.Dir(id))
	case strings.Contains(strings.ToLower(scope), "/providers/") && !strings.HasPrefix(scope, "/providers/"):
		return scope
	}
	return ""
}

func rootOf(id string) string {
	for parentOf(id) != "" {
		id = parentOf(id)
	}
	return strings.ToLower(id)
}

// inlineList returns the property of a type whose elements are child resources, or "".
func inlineList(id string) string {
	return map[string]string{
		"microsoft.network/virtualnetworks":       "subnets",
		"microsoft.network/networksecuritygroups": "securityRules",
		"microsoft.network/routetables":           "routes",
	}[typeOf(id)]
}

func (s *Server) find(id string) Object { return s.resources[strings.ToLower(id)] }

// holds reports whether id is a resource, or an element of a list in one, as a load balancer's pool is.
func (s *Server) holds(id string) bool {
	for list, items := range object(s.find(path.Dir(path.Dir(id))), "properties") {
		isIt := func(item Object) bool { return strings.EqualFold(text(item["name"]), path.Base(id)) }
		if strings.EqualFold(list, path.Base(path.Dir(id))) && slices.ContainsFunc(objects(items), isIt) {
			return true
		}
	}
	return s.find(id) != nil || (comesWithParent(id) && s.find(rootOf(id)) != nil)
}

func (s *Server) remove(id string) {
	maps.DeleteFunc(s.resources, func(key string, _ Object) bool { return below(key+"/", id) })
}

// store replaces a resource, and with it the children that its body can list.
func (s *Server) store(id string, body Object) {
	body["id"] = id
	body["name"] = path.Base(id)
	body["type"] = typeName(id)
	s.writes++
	body["etag"] = fmt.Sprintf(`W/"%d"`, s.writes)
	if object(body, "properties") == nil {
		body["properties"] = Object{}
	}
	properties := object(body, "properties")
	properties["provisioningState"] = succeeded
	s.addComputed(id, body, properties)
	if s.settings.ComputesAll {
		computeAll(id, body)
	}
	if dropsTags(id) {
		delete(body, "tags")
	}
	if list := inlineList(id); list != "" {
		s.remove(id + "/" + list)
		for _, child := range objects(properties[list]) {
			s.store(id+"/"+list+"/"+text(child["name"]), child)
		}
		delete(properties, list)
	}
	if !slices.Contains(s.made, strings.ToLower(id)) {
		s.made = append(s.made, strings.ToLower(id))
	}
	s.resources[strings.ToLower(id)] = body
}

func (s *Server) addComputed(id string, body, properties Object) {
	if identity := object(body, "identity"); strings.Contains(strings.ToLower(text(identity["type"])), "systemassigned") {
		identity["principalId"] = "principal-of-" + path.Base(id)
		identity["tenantId"] = Tenant
	}
	var given Object
	switch name := path.Base(id); typeOf(id) {
	case "microsoft.storage/storageaccounts":
		properties["primaryLocation"] = region(body["location"])
		endpoints := Object{}
		for _, service := range []string{"blob", "dfs", "file", "queue", "table", "web"} {
			endpoints[service] = "https://" + name + "." + service + ".example/"
		}
		properties["primaryEndpoints"] = endpoints
		given = Object{
			"accessTier":               "Hot",
			"supportsHttpsTrafficOnly": true,
			"networkAcls":              Object{"bypass": "AzureServices", "defaultAction": "Allow", "ipRules": []any{}},
		}
	case "microsoft.network/virtualnetworks":
		given = Object{"resourceGuid": Tenant, "enableDdosProtection": false, "virtualNetworkPeerings": []any{}}
	case "microsoft.network/virtualnetworks/subnets":
		given = Object{"privateEndpointNetworkPolicies": "Disabled", "privateLinkServiceNetworkPolicies": "Enabled"}
	case "microsoft.managedidentity/userassignedidentities":
		properties["principalId"] = "principal-of-" + name
		properties["clientId"] = "client-of-" + name
		properties["tenantId"] = Tenant
	case "microsoft.operationalinsights/workspaces":
		properties["customerId"] = "customer-of-" + name
	case "microsoft.documentdb/databaseaccounts":
		properties["documentEndpoint"] = "https://" + name + ".documents.example/"
	case "microsoft.keyvault/vaults":
		properties["vaultUri"] = s.URL + "/vaults/" + name + "/"
	case "microsoft.insights/components":
		properties["InstrumentationKey"] = "key-of-" + name
	case "microsoft.network/networkinterfaces", "microsoft.network/loadbalancers", "microsoft.network/azurefirewalls":
		for _, configuration := range slices.Concat(objects(properties["ipConfigurations"]), objects(properties["frontendIPConfigurations"])) {
			if own := object(configuration, "properties"); own["subnet"] != nil && own["privateIPAddress"] == nil {
				own["privateIPAddress"] = "10.0.0.4"
			}
		}
	case "microsoft.network/publicipaddresses":
		properties["ipAddress"] = "192.0.2.1"
		if dns := object(properties, "dnsSettings"); dns != nil {
			dns["fqdn"] = name + ".addresses.example"
		}
	case "microsoft.sql/servers", "microsoft.dbformysql/servers", "microsoft.dbforpostgresql/servers":
		properties["fullyQualifiedDomainName"] = name + ".sql.example"
	case "microsoft.web/sites":
		properties["defaultHostName"] = name + ".sites.example"
		properties["hostNames"] = []any{name + ".sites.example"}
	}
	for key, v := range given {
		if properties[key] == nil {
			properties[key] = v
		}
	}
}

func (s *Server) children(collection string) (all []Object) {
	for _, key := range s.made {
		if s.resources[key] != nil && path.Dir(key) == strings.ToLower(collection) {
			all = append(all, s.view(key))
		}
	}
	return all
}

func (s *Server) assemble(id string) Object {
	if s.find(id) == nil {
		return nil
	}
	o := clone(s.find(id))
	if list := inlineList(id); list != "" {
		object(o, "properties")[list] = append([]Object{}, s.children(id+"/"+list)...)
	}
	return clone(o)
}

// view returns a resource as a GET does: without its secrets, and with the quirks of its provider.
func (s *Server) view(id string) Object {
	o := s.assemble(id)
	if answer := s.recorded[strings.ToLower(id)]; answer != nil {
		answer = clone(answer)
		if !dropsTags(id) && o["tags"] != nil {
			answer["tags"] = o["tags"]
		}
		delete(answer, "etag") // which would never change
		return answer
	}
	properties := object(o, "properties")
	for _, secret := range appSecrets(o) {
		delete(secret, "value")
	}
	if typeOf(id) == "microsoft.keyvault/vaults/secrets" {
		delete(properties, "value")
	}
	delete(properties, "administratorLoginPassword")
	delete(object(properties, "osProfile"), "adminPassword")
	if typeOf(id) == "microsoft.web/sites" {
		properties["siteConfig"] = Object{"appSettings": nil}
	}
	if strings.HasPrefix(typeOf(id), "microsoft.web/") && region(o["location"]) == "westeurope" {
		o["location"] = "West Europe"
	}
	return o
}

// summaries returns what listings of groups show: no properties, and no child that lacks a location.
func (s *Server) summaries() (all []Object) {
	for _, key := range slices.Sorted(maps.Keys(s.resources)) {
		if o := clone(s.resources[key]); o["location"] != nil {
			delete(o, "properties")
			o["id"] = strings.Replace(text(o["id"]), "/resourceGroups/", "/resourcegroups/", 1)
			all = append(all, o)
		}
	}
	return all
}

// references returns the IDs of the resources that properties need.
func references(v any) (ids []string) {
	switch v := v.(type) {
	case []any:
		for _, item := range v {
			ids = append(ids, references(item)...)
		}
	case Object:
		for key, field := range v {
			holdsID := key == "id" || key == "serverFarmId"
			if holdsID && strings.Contains(strings.ToLower(text(field)), "/resourcegroups/") {
				ids = append(ids, text(field))
			}
			ids = append(ids, references(field)...)
		}
	}
	return ids
}

// userOf returns a resource outside id that needs it, or "".
func (s *Server) userOf(id string) string {
	for _, key := range slices.Sorted(maps.Keys(s.resources)) {
		uses := slices.ContainsFunc(references(s.resources[key]["properties"]), func(used string) bool { return below(used+"/", id) })
		if uses && !below(key+"/", id) {
			return text(s.resources[key]["id"])
		}
	}
	return ""
}
