package armfake

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
)

func ok(body any) response { return response{status: http.StatusOK, body: body} }

func (s *Server) route(r *http.Request, body []byte, doomed *Fault) response {
	id := r.URL.Path
	parts := strings.Split(strings.ToLower(strings.Trim(id, "/")), "/")
	subject, isTags := strings.CutSuffix(id, "/providers/Microsoft.Resources/tags/default")
	inSubscription := len(parts) > 1 && parts[0] == "subscriptions" && slices.Contains([]string{Subscription, OtherSubscription}, parts[1])
	_, segments := split(id)
	if resp, answered := s.quirk(r, body); answered && s.recorded[strings.ToLower(id)] == nil {
		return resp
	}
	switch get := r.Method == http.MethodGet; {
	case r.URL.Query().Get("api-version") == "":
		return refuse(http.StatusBadRequest, "MissingApiVersionParameter", "The api-version parameter is required.")
	case len(parts) == 2 && parts[0] == "operations":
		return s.poll(parts[1])
	case len(parts) >= 4 && parts[0] == "vaults":
		return s.vaultSecret(parts[1], parts[3])
	case !inSubscription && parts[0] != "providers":
		return refuse(http.StatusNotFound, "SubscriptionNotFound", "There is no such subscription.")
	case get && len(parts) == 2:
		return ok(Object{"id": id, "subscriptionId": parts[1], "tenantId": Tenant, "displayName": "Fake", "state": "Enabled"})
	case get && len(parts) == 4 && parts[2] == "providers":
		return s.provider(path.Base(id))
	case len(parts) == 5 && parts[2] == "providers" && parts[4] == "register":
		return s.register(parts[3])
	case len(parts) > 4 && parts[2] == "resourcegroups" && s.find("/"+path.Join(parts[:4]...)) == nil:
		return refuse(http.StatusNotFound, "ResourceGroupNotFound", "There is no resource group "+parts[3]+".")
	case r.Method == http.MethodPut && s.isUnregistered(segments[0]):
		return refuse(http.StatusConflict, "MissingSubscriptionRegistration", "The subscription is not registered to use namespace '"+segments[0]+"'.")
	case !get && r.Method != http.MethodPost && s.lockOn(subject, r.Method) != "":
		return refuse(http.StatusConflict, "ScopeLocked", "The scope is locked by "+s.lockOn(subject, r.Method)+".")
	case r.Method == http.MethodPatch && isTags:
		return s.patchTags(subject, body)
	case get && len(parts) == 5 && parts[4] == "resources":
		return s.listGroup(r)
	case get && len(parts)%2 == 1:
		return s.page(r, s.children(id))
	case r.Method == http.MethodPost:
		return s.action(path.Dir(id), parts[len(parts)-1])
	case get:
		return s.get(id)
	case r.Method == http.MethodPut && !meetsCondition(r, s.find(id)):
		return refuse(http.StatusPreconditionFailed, "PreconditionFailed", "The resource is not as the request expects.")
	case r.Method == http.MethodPut:
		return s.put(id, body, doomed)
	case r.Method == http.MethodDelete:
		return s.delete(id, doomed)
	}
	return refuse(http.StatusMethodNotAllowed, "MethodNotAllowed", r.Method+" is not supported.")
}

func meetsCondition(r *http.Request, present Object) bool {
	if r.Header.Get("If-None-Match") == "*" {
		return present == nil
	}
	etag := r.Header.Get("If-Match")
	return etag == "" || etag == present["etag"]
}

func notFound(id string) response {
	return refuse(http.StatusNotFound, "ResourceNotFound", "There is no resource "+id+".")
}

func (s *Server) provider(namespace string) response {
	types := []Object{}
	for _, name := range slices.Sorted(maps.Keys(s.settings.Versions)) {
		if owner, rest, _ := strings.Cut(name, "/"); strings.EqualFold(owner, namespace) {
			zones := []Object{{"location": "West Europe", "zones": []string{"3", "1", "2"}}}
			types = append(types, Object{"resourceType": rest, "apiVersions": s.settings.Versions[name], "zoneMappings": zones})
		}
	}
	return ok(Object{"namespace": namespace, "registrationState": "Registered", "resourceTypes": types})
}

func (s *Server) listGroup(r *http.Request) response {
	all := s.frozen
	if all == nil {
		all = s.summaries()
	}
	var items []Object
	for _, item := range all {
		if below(text(item["id"]), path.Dir(r.URL.Path)) {
			item = clone(item)
			if strings.Contains(r.URL.Query().Get("$filter"), "tagName") {
				delete(item, "tags")
			}
			items = append(items, item)
		}
	}
	return s.page(r, items)
}

func (s *Server) page(r *http.Request, items []Object) response {
	size := cmp.Or(s.settings.PageSize, 100)
	query := r.URL.Query()
	n, _ := strconv.Atoi(query.Get("$skiptoken")) // the first page has none
	from := n * size
	to := (n + 1) * size
	if s.settings.EmptyPages {
		from = n / 2 * size
		to = (n + 1) / 2 * size
	}
	page := Object{"value": append([]Object{}, items[min(max(from, 0), len(items)):min(max(to, 0), len(items))]...)}
	if to < len(items) {
		query.Set("$skiptoken", strconv.Itoa(n+1))
		page["nextLink"] = s.URL + r.URL.EscapedPath() + "?" + query.Encode()
	}
	return ok(page)
}

func (s *Server) get(id string) response {
	if site, isConfig := strings.CutSuffix(strings.ToLower(id), "/config/web"); isConfig && s.find(site) != nil {
		config := clone(object(s.find(site), "properties", "siteConfig"))
		config["appSettings"] = nil
		config["connectionStrings"] = nil
		return ok(Object{"id": id, "name": "web", "properties": config})
	}
	for _, op := range s.operations {
		if op.style == ProvisioningState && strings.EqualFold(op.id, id) {
			op.advance()
		}
	}
	if s.find(id) == nil {
		return notFound(id)
	}
	return ok(s.view(id))
}

func (s *Server) action(id, name string) response {
	site, isSettings := strings.CutSuffix(strings.ToLower(id), "/config/appsettings")
	if isSettings && name == "list" && s.find(site) != nil {
		settings := Object{}
		for _, setting := range objects(object(s.find(site), "properties", "siteConfig")["appSettings"]) {
			settings[text(setting["name"])] = setting["value"]
		}
		return ok(Object{"id": id, "name": "appsettings", "properties": settings})
	}
	if s.find(id) != nil && name == "listsecrets" {
		return ok(Object{"value": appSecrets(s.find(id))})
	}
	isKnown := name == "listkeys" || (s.settings.ComputesAll && strings.HasPrefix(name, "list"))
	if !s.holds(id) || !isKnown {
		return notFound(id)
	}
	// Each provider has its own shape, and older versions of Storage another.
	key := "fake-key-of-" + path.Base(id)
	if hasPrefix(id, "microsoft.devices/", "microsoft.desktopvirtualization/") && parentOf(id) == "" {
		return ok(Object{"value": []Object{{"keyName": "owner", "primaryKey": key, "token": key}}})
	}
	return ok(Object{
		"keys": []Object{{"keyName": "key1", "value": key}, {"keyName": "key2", "value": key}}, "key1": key, "key2": key,
		"primaryKey": key, "primarySharedKey": key, "primaryMasterKey": key, "primaryConnectionString": "Key=" + key,
		"secondaryKey": key, "functionKeys": Object{"default": key}, "masterKey": key, "accountSasToken": key, "serviceSasToken": key,
		"value": "https://callback.example/?sig=" + key, "username": "admin", "passwords": []Object{{"name": "password", "value": key}},
		"connectionStrings": []Object{{"connectionString": "Key=" + key}},
	})
}

func (s *Server) put(id string, data []byte, doomed *Fault) response {
	var body Object
	if err := json.Unmarshal(data, &body); err != nil || body == nil {
		return refuse(http.StatusBadRequest, "InvalidRequestContent", "The body is not a JSON object.")
	}
	if resp, refused := s.checkPut(id, body); refused && s.recorded[strings.ToLower(id)] == nil {
		return resp
	}
	status := http.StatusOK
	if s.find(id) == nil {
		status = http.StatusCreated
	}
	s.store(id, body)
	properties := object(s.find(id), "properties")
	op := s.begin(id, s.settings.Style, doomed, func(state string) { properties["provisioningState"] = state })
	if op == nil && typeOf(id) == "microsoft.managedidentity/userassignedidentities" {
		return response{status: status, body: s.view(id), header: map[string]string{"Location": id}}
	} else if op == nil {
		return response{status: status, body: s.view(id)}
	}
	properties["provisioningState"] = "Updating"
	if op.style == Location {
		return response{status: http.StatusAccepted, header: op.header}
	}
	return response{status: status, body: s.view(id), header: op.header}
}

func (s *Server) checkPut(id string, body Object) (resp response, refused bool) {
	old := s.find(id)
	tags := object(body, "tags")
	switch parent := parentOf(id); {
	case s.busy(id):
		return anotherOperation(), true
	case parent != "" && !s.holds(parent):
		return refuse(http.StatusNotFound, "ParentResourceNotFound", "There is no resource "+parent+"."), true
	case needsLocation(id) && body["location"] == nil:
		return refuse(http.StatusBadRequest, "LocationRequired", "The location is required."), true
	case old != nil && region(old["location"]) != region(body["location"]):
		return refuse(http.StatusConflict, "InvalidResourceLocation", "The resource exists in another location."), true
	case breaksTagLimits(id, tags):
		return invalidTags(), true
	}
	for _, used := range references(body["properties"]) {
		if !s.holds(used) && !below(used, id) && !strings.EqualFold(used, id) {
			return refuse(http.StatusBadRequest, "InvalidResourceReference", "There is no resource "+used+"."), true
		}
	}
	return response{}, false
}

func (s *Server) delete(id string, doomed *Fault) response {
	switch user := s.userOf(id); {
	case s.find(id) == nil:
		return response{status: http.StatusNoContent}
	case s.busy(id):
		return anotherOperation()
	case user != "":
		return refuse(http.StatusBadRequest, "InUseResourceCannotBeDeleted", "It is in use by "+user+".")
	}
	style := s.settings.Style
	if style == ProvisioningState {
		style = Location
	}
	op := s.begin(id, style, doomed, func(state string) {
		if state == succeeded {
			s.remove(id)
		}
	})
	if op == nil {
		return response{status: http.StatusOK}
	}
	op.deletes = true
	return response{status: http.StatusAccepted, header: op.header}
}
