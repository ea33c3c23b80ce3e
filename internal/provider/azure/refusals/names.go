package refusals

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Most schemas leave out the rule for a type's name. These are from
// https://learn.microsoft.com/azure/azure-resource-manager/management/resource-name-rules

// An alphabet is what a name is made of.
type alphabet struct{ pattern, words string }

var (
	lowerAndDigits  = alphabet{`^[a-z0-9]+$`, "lower-case letters and digits"}
	lowerWord       = alphabet{`^[a-z][a-z0-9]*$`, "lower-case letters and digits, starting with a letter"}
	lettersAndDigit = alphabet{`^[A-Za-z0-9]+$`, "letters and digits"}
	lowerHost       = alphabet{`^[a-z0-9]([a-z0-9-]*[a-z0-9])?$`, `lower-case letters, digits and "-", with no "-" at either end`}
	lowerSingleDash = alphabet{`^[a-z0-9](-?[a-z0-9])*$`, `lower-case letters, digits and single "-", with none at either end`}
	lowerApp        = alphabet{`^[a-z](-?[a-z0-9])*$`, `lower-case letters, digits and single "-", starting with a letter and not ending with "-"`}
	host            = alphabet{`^[\p{L}0-9]([\p{L}0-9-]*[\p{L}0-9])?$`, `letters, digits and "-", with no "-" at either end`}
	singleDash      = alphabet{`^[A-Za-z0-9](-?[A-Za-z0-9])*$`, `letters, digits and single "-", with none at either end`}
	letterFirst     = alphabet{`^[A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?$`, `letters, digits and "-", starting with a letter and not ending with "-"`}
	vault           = alphabet{`^[A-Za-z](-?[A-Za-z0-9])*$`, `letters, digits and single "-", starting with a letter and not ending with "-"`}
	dashed          = alphabet{`^[A-Za-z0-9-]+$`, `letters, digits and "-"`}
	word            = alphabet{`^[A-Za-z0-9][A-Za-z0-9_-]*$`, `letters, digits, "_" and "-", starting with a letter or digit`}
	looseWord       = alphabet{`^[\p{L}\w-]+$`, `letters, digits, "_" and "-"`}
	closedWord      = alphabet{`^[A-Za-z0-9]([A-Za-z0-9_-]*[A-Za-z0-9])?$`, `letters, digits, "_" and "-", with a letter or digit at both ends`}
	entity          = alphabet{`^[A-Za-z0-9]([\w.~-]*[A-Za-z0-9])?$`, `letters, digits, ".", "_" and "-", with a letter or digit at both ends`}
	networkName     = alphabet{`^[\p{L}0-9]([\w.-]*\w)?$`, `letters, digits, "_", "." and "-", starting with a letter or digit, and not ending with "." or "-"`}
	groupName       = alphabet{`^[\p{L}\w.()-]*[\p{L}\w()-]$`, `letters, digits, "_", "-", "." and parentheses, not ending with "."`}
	machine         = alphabet{`^(?!_)[^\s~!@#$%^&*()=+\[\]{}\\|;:'",<>/?]+(?<![.-])$`, `characters without spaces or symbols, not ending with "." or "-"`}
	database        = alphabet{`^[^<>*%&:\\/?]+(?<![. ])$`, `characters without <>*%&:\/?, not ending with "." or a space`}
	tableName       = alphabet{`^[A-Za-z][A-Za-z0-9]*$`, "letters and digits, starting with a letter"}
	guid            = alphabet{`^(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$`, "characters of a GUID: make one with guid()"}
	zone            = alphabet{`^[\w-]+(\.[\w-]+)+$`, "characters in at least two labels, joined by dots"}
)

type nameRule struct {
	least, most int
	alphabet
}

// nameRules is keyed by type, in lower case and without "microsoft.".
var nameRules = map[string]nameRule{
	"apimanagement/service":                       {1, 50, letterFirst},
	"app/containerapps":                           {2, 32, lowerApp},
	"appconfiguration/configurationstores":        {5, 50, looseWord},
	"authorization/locks":                         {1, 90, groupName},
	"authorization/roleassignments":               {32, 36, guid},
	"authorization/roledefinitions":               {32, 36, guid},
	"automation/automationaccounts":               {6, 50, letterFirst},
	"batch/batchaccounts":                         {3, 24, lowerAndDigits},
	"cache/redis":                                 {1, 63, singleDash},
	"cdn/profiles":                                {1, 260, host},
	"cdn/profiles/endpoints":                      {1, 50, host},
	"cognitiveservices/accounts":                  {2, 64, entity},
	"compute/availabilitysets":                    {1, 80, networkName},
	"compute/disks":                               {1, 80, alphabet{`^[\w.-]+$`, `letters, digits, "_", "." and "-"`}},
	"consumption/budgets":                         {1, 63, looseWord},
	"compute/virtualmachines":                     {1, 64, machine},
	"compute/virtualmachinescalesets":             {1, 64, machine},
	"containerinstance/containergroups":           {1, 63, lowerSingleDash},
	"containerregistry/registries":                {5, 50, lettersAndDigit},
	"containerservice/managedclusters":            {1, 63, closedWord},
	"containerservice/managedclusters/agentpools": {1, 12, lowerWord},
	"databricks/workspaces":                       {3, 64, word},
	"datafactory/factories":                       {3, 63, singleDash},
	"dbformysql/flexibleservers":                  {3, 63, lowerHost},
	"dbformysql/servers":                          {3, 63, lowerHost},
	"dbforpostgresql/flexibleservers":             {3, 63, lowerHost},
	"dbforpostgresql/servers":                     {3, 63, lowerHost},
	"devices/iothubs":                             {3, 50, alphabet{`^[A-Za-z0-9-]*[A-Za-z0-9]$`, `letters, digits and "-", not ending with "-"`}},
	"documentdb/databaseaccounts":                 {3, 44, lowerHost},
	"eventgrid/topics":                            {3, 50, dashed},
	"eventhub/namespaces":                         {6, 50, letterFirst},
	"eventhub/namespaces/eventhubs":               {1, 256, entity},
	"keyvault/vaults":                             {3, 24, vault},
	"keyvault/vaults/keys":                        {1, 127, dashed},
	"keyvault/vaults/secrets":                     {1, 127, dashed},
	"kusto/clusters":                              {4, 22, lowerApp},
	"managedidentity/userassignedidentities":      {3, 128, word},
	"network/dnszones":                            {1, 253, zone},
	"network/privatednszones":                     {1, 253, zone},
	"network/privateendpoints":                    {2, 64, networkName},
	"network/virtualnetworks":                     {2, 64, networkName},
	"operationalinsights/workspaces":              {4, 63, host},
	"recoveryservices/vaults":                     {2, 50, alphabet{`^[A-Za-z][A-Za-z0-9-]*$`, `letters, digits and "-", starting with a letter`}},
	"resources/resourcegroups":                    {1, 90, groupName},
	"search/searchservices":                       {2, 60, lowerSingleDash},
	"servicebus/namespaces":                       {6, 50, letterFirst},
	"servicebus/namespaces/queues":                {1, 260, entity},
	"servicebus/namespaces/topics":                {1, 260, entity},
	"servicebus/namespaces/topics/subscriptions":  {1, 50, entity},
	"signalrservice/signalr":                      {3, 63, letterFirst},
	"sql/managedinstances":                        {1, 63, lowerHost},
	"sql/servers":                                 {1, 63, lowerHost},
	"sql/servers/databases":                       {1, 128, database},
	"storage/storageaccounts":                     {3, 24, lowerAndDigits},
	"synapse/workspaces":                          {1, 50, lowerHost},
	"web/serverfarms":                             {1, 60, looseWord},
	"web/sites":                                   {2, 60, host},
	"web/sites/slots":                             {2, 59, alphabet{`^[\p{L}0-9-]+$`, `letters, digits and "-"`}},

	"storage/storageaccounts/blobservices/containers": {3, 63, lowerSingleDash},
	"storage/storageaccounts/fileservices/shares":     {3, 63, lowerSingleDash},
	"storage/storageaccounts/queueservices/queues":    {3, 63, lowerSingleDash},
	"storage/storageaccounts/tableservices/tables":    {3, 63, tableName},
}

// networkTypes share one rule.
var networkTypes = strings.Fields(`applicationgateways applicationsecuritygroups azurefirewalls bastionhosts connections loadbalancers
	localnetworkgateways natgateways networkinterfaces networksecuritygroups networksecuritygroups/securityrules publicipaddresses
	publicipprefixes routetables routetables/routes virtualnetworkgateways virtualnetworks/subnets virtualnetworks/virtualnetworkpeerings`)

// ruleFor returns the rule for the names of a type, and whether there is one.
func ruleFor(kind string) (nameRule, bool) {
	if inner, ok := strings.CutPrefix(kind, "network/"); ok && slices.Contains(networkTypes, inner) {
		return nameRule{1, 80, networkName}, true
	}
	rule, known := nameRules[kind]
	return rule, known
}

// name checks the last part of a name: the others are its parents'.
func (c *checker) name(kind string, holder value.Value) {
	full := text(holder.Get("name"))
	name := full[strings.LastIndex(full, "/")+1:]
	rule, known := ruleFor(kind)
	isSpecial := strings.HasPrefix(name, "$") // such as the container $web
	if !known || name == "" || isSpecial {
		return
	}
	length := utf8.RuneCountInString(name)
	if length < rule.least || length > rule.most || !schema.Matches(rule.pattern, name) {
		c.Field(holder, "name", "must be %d to %d %s", rule.least, rule.most, rule.words)
	}
}
