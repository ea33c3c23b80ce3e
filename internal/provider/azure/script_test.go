package azure_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cantor-iac/cantor/internal/cli/clitest"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armfake/armscript"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// config binds the environments prod and staging to the one group prod.
func config(owner plan.Owner, endpoint, extra string) string {
	return fmt.Sprintf(`const profile = { resourceGroup: "prod", location: "westeurope", endpoint: %q, %s };
export default { lexicons: ["azure"], ownership: { stack: %q, env: %q }, azure: { profiles: { prod: profile, staging: profile } } };
`, endpoint, extra, owner.Stack, owner.Env)
}

// Each script starts with the config of the stack shop.
func TestScripts(t *testing.T) {
	clitest.Run(t, testscript.Params{
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"arm": armscript.Command},
		Setup: func(env *testscript.Env) error {
			if err := armscript.Setup(env); err != nil {
				return err
			}
			text := config(plan.Owner{Stack: "shop", Env: "prod"}, env.Getenv("ARM"), "")
			return os.WriteFile(filepath.Join(env.WorkDir, "chant.config.ts"), []byte(text), 0o644)
		},
	})
}
