package azure_test

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/armfake"
	"github.com/cantor-iac/cantor/internal/provider/azure/template"
)

// TestPublicTemplates takes each template under $CANTOR_ARM_TEMPLATES through a whole life against the fake:
// apply, a clean plan, and a destroy that leaves nothing. It logs those that fall short.
func TestPublicTemplates(t *testing.T) {
	root := os.Getenv("CANTOR_ARM_TEMPLATES")
	if root == "" {
		t.Skip("CANTOR_ARM_TEMPLATES names no folder of templates")
	}
	var total, whole int
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		file, readErr := source.Read(path, path)
		if err != nil || readErr != nil || filepath.Ext(path) != ".json" {
			return err
		}
		document, _ := template.Parse(file) // what is no JSON is no template
		if !strings.Contains(strings.ToLower(document.Get("$schema").Str()), "deploymenttemplate") || isLinked(root, path) {
			return nil
		}
		total++
		if failure := live(t, path, document); failure != "" {
			t.Logf("%s: %s", strings.TrimPrefix(path, root), source.Shorten(strings.Join(strings.Fields(failure), " "), 420))
		} else {
			whole++
		}
		return nil
	})
	if t.Logf("%d of %d templates get through a whole life", whole, total); err != nil || whole*10 < total*9 {
		t.Errorf("want 90%% of them, and no error: %v", err)
	}
}

// isLinked reports whether path lies beside or below the main template of a quickstart, and so is only a part of that.
func isLinked(root, path string) bool {
	folder, _, _ := strings.Cut(strings.TrimPrefix(path, root+"/"), "/")
	_, err := os.Stat(filepath.Join(root, folder, "metadata.json"))
	return err == nil && path != filepath.Join(root, folder, "azuredeploy.json")
}

var existingIdentity = armfake.GroupID("other") + "/providers/Microsoft.ManagedIdentity/userAssignedIdentities/given"

// live returns what went wrong in the life of one template, or "".
func live(t *testing.T, path string, document value.Value) string {
	s := armfake.Start()
	defer s.Close()
	s.Configure(func(settings *armfake.Settings) { settings.ComputesAll = true })
	s.Put(armfake.GroupID("prod"), armfake.Object{"location": "westeurope"})
	s.Put(armfake.GroupID("other"), armfake.Object{"location": "westeurope"})
	s.Put(existingIdentity, armfake.Object{"location": "westeurope"})
	before := s.IDs()
	dir := t.TempDir()
	settings := fmt.Sprintf(`subscription: %q, managementGroup: "top", templateUri: "https://templates.example/main.json", parameters: %s`,
		armfake.Subscription, inventParameters(path, document).JSON())
	if err := os.WriteFile(filepath.Join(dir, "chant.config.ts"), []byte(config(plan.Owner{Stack: "shop", Env: "prod"}, s.URL, settings)), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"apply --yes", "plan --detailed-exitcode", "destroy --yes --allow-data-loss"} {
		cmd := exec.CommandContext(t.Context(), "cantor", append(strings.Fields(command), "--stack", "shop", "-f", path)...)
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			return command + ": " + regexp.MustCompile(`(?m)^(created|deleted|writing|Working|updating|deleting|.*: warning:|  ).*$`).ReplaceAllString(string(out), "")
		}
	}
	// An empty group stays, and so does a setting of what stays.
	left := slices.DeleteFunc(s.IDs(), func(id string) bool {
		return slices.Contains(before, id) || strings.HasSuffix(id, "/Microsoft.Resources/tags/default")
	})
	if len(left) > 0 {
		return "left behind: " + strings.Join(left, " ")
	}
	return ""
}

// inventParameters gives a value to each parameter that has no default: that of
// the parameter file beside the template, unless it is a placeholder, else one by its type and its name.
func inventParameters(path string, document value.Value) value.Value {
	var given value.Value
	if file, err := source.Read(strings.TrimSuffix(path, "json")+"parameters.json", "parameters"); err == nil {
		given, _ = template.Parse(file) // a broken one gives nothing
	}
	values := value.Record()
	for i, p := range armexpr.Get(document, "parameters").Fields() {
		name := strings.ToLower(p.Key)
		example := armexpr.Get(given, "parameters", p.Key, "value")
		p.Value = armexpr.Definition(document, p.Value)
		isOptional := armexpr.Get(p.Value, "defaultValue").Defined() || armexpr.Get(p.Value, "nullable").True()
		var v any
		switch kind := strings.ToLower(armexpr.Get(p.Value, "type").Str()); {
		case isOptional && (!example.Defined() || example.Data == ""):
			continue
		case example.Defined() && !strings.HasPrefix(example.Str(), "GEN-") && example.Data != "":
			v = example.Any()
		case kind == "array":
			v = []any{}
		case len(armexpr.Get(p.Value, "allowedValues").Items()) > 0:
			v = armexpr.Get(p.Value, "allowedValues").Items()[0].Any()
		case kind == "int":
			v = max(armexpr.Get(p.Value, "minValue").Num(), 1)
		case kind == "bool":
			v = true
		case strings.HasSuffix(kind, "object"):
			v = map[string]any{}
		case strings.Contains(name, "location"):
			v = "westeurope"
		case strings.Contains(name, "subscription"):
			v = armfake.Subscription
		case strings.Contains(name, "resourcegroup"):
			v = "other"
		case strings.HasSuffix(name, "identityid"):
			v = existingIdentity
		case strings.HasSuffix(name, "id"):
			v = armfake.Tenant
		default:
			text := fmt.Sprintf("given%d", i)
			text += strings.Repeat("x", max(int(armexpr.Get(p.Value, "minLength").Num())-len(text), 0))
			v = text[:min(len(text), cmp.Or(int(armexpr.Get(p.Value, "maxLength").Num()), len(text)))]
		}
		values.Object().Set(p.Key, value.Of(v))
	}
	return values
}
