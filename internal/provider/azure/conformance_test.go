package azure_test

import (
	"fmt"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lexicon/conformance"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armfake"
)

// A target keeps each thing's text in a tag.
type target struct {
	*armfake.Server
	t *testing.T
}

func TestConformance(t *testing.T) { conformance.Run(t, openTarget) }

func TestFaults(t *testing.T) { conformance.RunFaults(t, openTarget) }

func openTarget(t *testing.T) conformance.Target {
	s := armfake.Start()
	t.Cleanup(s.Close)
	s.Configure(func(settings *armfake.Settings) {
		*settings = armfake.Settings{Style: armfake.AsyncOperation, PageSize: 1, EmptyPages: true}
	})
	return target{s, t}
}

func (target) Env() []string { return []string{"AZURE_SUBSCRIPTION_ID=" + armfake.Subscription} }

func (a target) Project(owner plan.Owner, things []conformance.Thing) map[string]string {
	text := `import { RouteTable, SqlServer, StorageAccount } from "@intentius/chant-lexicon-azure";` + "\n"
	for _, thing := range things {
		class, props := "RouteTable", ""
		if thing.Secret {
			class, props, thing.Text = "SqlServer", fmt.Sprintf(`administratorLogin: "admin", administratorLoginPassword: %q, `, thing.Text), ""
		} else if thing.StoresData {
			class, props = "StorageAccount", `kind: "StorageV2", sku: { name: "Standard_LRS" }, `
		}
		text += fmt.Sprintf("export const %s = new %s({ %stags: { text: %q, \"chant-protect\": \"%t\" } });\n", thing.Name, class, props, thing.Text, thing.Protected)
	}
	return map[string]string{"chant.config.ts": config(owner, a.URL, ""), "src/main.ts": text}
}

func tableID(name string) string {
	return armfake.GroupID("prod") + "/providers/Microsoft.Network/routeTables/" + name
}

func (a target) Read(name string) (string, bool) {
	tags, _ := a.Get(tableID(name))["tags"].(armfake.Object)
	text, exists := tags["text"].(string)
	return text, exists
}

func (a target) Edit(name, text string) {
	body := a.Get(tableID(name))
	body["tags"].(armfake.Object)["text"] = text
	a.Put(tableID(name), body)
}

func (a target) Plant(name, like string) { a.Put(tableID(name), a.Get(tableID(like))) }

func (a target) Traffic() (writes int, deleted []string) {
	a.Settle()
	for _, r := range a.Requests() {
		if r.Authorized {
			a.t.Errorf("%s %s carried a credential to loopback", r.Method, r.Path)
		}
		if r.Method != http.MethodGet {
			writes++
		}
		if r.Method == http.MethodDelete {
			deleted = append(deleted, path.Base(r.Path))
		}
	}
	return writes, deleted
}

func (a target) Outage() { a.Inject(armfake.Fault{Status: http.StatusBadRequest, Code: "Outage"}) }

func (a target) Disown(name string) func() {
	body := a.Get(tableID(name))
	body["tags"].(armfake.Object)["chant-stack"] = "another"
	a.Put(tableID(name), body)
	return nil
}

func (target) Writes(r *http.Request, _ string) bool { return r.Method != http.MethodGet }

func (target) Subject(r *http.Request) string {
	if r.Method == http.MethodGet || !strings.Contains(r.URL.Path, "/providers/") {
		return ""
	}
	return path.Base(r.URL.Path)
}

func (target) Refuse(w http.ResponseWriter, _ *http.Request, how conformance.Refusal, message string) {
	w.Header().Set("Content-Type", "application/json")
	if how == conformance.Throttled {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader([]int{http.StatusTooManyRequests, http.StatusUnauthorized, http.StatusBadRequest, http.StatusBadRequest}[how])
	fmt.Fprintf(w, `{"error":{"code":%q,"message":%q}}`, []string{"TooManyRequests", "ExpiredAuthenticationToken", "InvalidSkipToken", "InvalidRequestContent"}[how], message)
}
