// Package armscript gives each txtar script a fake Azure of its own.
//
// $ARM is its endpoint, and $AZURE_SUBSCRIPTION_ID is set. An ID without a
// leading slash lies in the group prod: Microsoft.Network/routeTables/a.
//
//	arm bind file                   put the endpoint in place of ARM_URL in a file
//	arm get id                      print a resource, secrets and children included; null if there is none
//	arm put id json                 write one as somebody else; json may be the ID of one to copy
//	arm set id a.b.0.c json         change one property; null removes it
//	arm rm id                       delete one
//	arm ids                         print all IDs
//	arm writes                      print the PUTs, PATCHes and DELETEs since the last time, with their statuses
//	arm fault json                  inject an armfake.Fault
//	arm configure json              change armfake.Settings
//	arm freeze | heal               make the listing lag; end that and all faults
package armscript

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/provider/azure/armfake"
)

type serverKey struct{}

// Setup starts the script's server.
func Setup(env *testscript.Env) error {
	s := armfake.Start()
	env.Defer(s.Close)
	env.Values[serverKey{}] = s
	env.Setenv("ARM", s.URL)
	env.Setenv("AZURE_SUBSCRIPTION_ID", armfake.Subscription)
	return nil
}

func prefix() string { return armfake.GroupID("prod") + "/providers/" }

func fullID(id string) string {
	if strings.HasPrefix(id, "/") {
		return id
	}
	return prefix() + id
}

// Command is the script command arm.
func Command(ts *testscript.TestScript, negated bool, args []string) {
	s := ts.Value(serverKey{}).(*armfake.Server)
	if negated || len(args) == 0 {
		ts.Fatalf("usage: arm verb args…")
	}
	decode := func(into any) { ts.Check(json.Unmarshal([]byte(args[len(args)-1]), into)) }
	switch fmt.Sprint(args[0], len(args)-1) {
	case "bind1":
		ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(strings.ReplaceAll(ts.ReadFile(args[1]), "ARM_URL", s.URL)), 0o644))
	case "get1":
		ts.Check(json.NewEncoder(ts.Stdout()).Encode(s.Get(fullID(args[1]))))
	case "put2":
		body := s.Get(fullID(args[2]))
		if body == nil {
			decode(&body)
		}
		s.Put(fullID(args[1]), body)
	case "set3":
		var v any
		decode(&v)
		body := s.Get(fullID(args[1]))
		if body == nil {
			ts.Fatalf("there is no %s", args[1])
		}
		set(body, strings.Split(args[2], "."), v)
		s.Put(fullID(args[1]), body)
	case "rm1":
		s.Delete(fullID(args[1]))
	case "ids0":
		fmt.Fprintln(ts.Stdout(), strings.ReplaceAll(strings.Join(s.IDs(), "\n"), prefix(), ""))
	case "writes0":
		out := ts.Stdout()
		for _, r := range s.Requests() {
			if r.Method == http.MethodPut || r.Method == http.MethodDelete || r.Method == http.MethodPatch {
				_, short, _ := strings.Cut(r.Path, "/providers/")
				fmt.Fprintln(out, r.Method, short+"@"+r.Version, r.Status)
			}
		}
	case "fault1":
		var f armfake.Fault
		decode(&f)
		s.Inject(f)
	case "configure1":
		s.Configure(func(settings *armfake.Settings) { decode(settings) })
	case "freeze0":
		s.FreezeListing()
	case "heal0":
		s.Heal()
	default:
		ts.Fatalf("arm %s does not take %d arguments", args[0], len(args)-1)
	}
}

// set returns in with v at path.
func set(in any, path []string, v any) any {
	if len(path) == 0 {
		return v
	}
	if items, ok := in.([]any); ok {
		i, _ := strconv.Atoi(path[0])
		if i >= len(items) {
			return append(items, set(nil, path[1:], v))
		}
		items[i] = set(items[i], path[1:], v)
		return items
	}
	o, ok := in.(armfake.Object)
	if !ok {
		o = armfake.Object{}
	}
	o[path[0]] = set(o[path[0]], path[1:], v)
	if o[path[0]] == nil {
		delete(o, path[0])
	}
	return o
}
