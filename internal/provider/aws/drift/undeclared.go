package drift

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// liveOnly judges a value that the service returns and source does not declare.
func (c comparer) liveOnly(n plan.Node) plan.Verdict {
	last := n.Path[len(n.Path)-1]
	switch {
	case c.holdsBelow(n.Path):
		return plan.Inspect
	case c.given(n):
		return plan.Same
	case inPolicy(n.Path), c.exact && !c.mayGain(n):
		return plan.Differs
	case last.Element && c.isRuleList(n.Path[:len(n.Path)-1]):
		// A rule that opens a declared list to more addresses changes it. One that
		// names a group or a prefix list is how services and other tools let themselves in.
		opensAddresses := n.Live.Get("CidrIp").Defined() || n.Live.Get("CidrIpv6").Defined()
		if opensAddresses && c.Declared.Get(n.Path[0].Key).Defined() {
			return plan.Differs
		}
	case last.Element:
	case n.Live.Kind() == value.KindArray && c.list(n).Key != nil && c.judgedByParts(n),
		n.Live.Kind() == value.KindObject && c.judgedByParts(n):
		return plan.Inspect
	}
	return plan.Undecided
}

// mayGain reports whether a document in text may have gained the value at n: a scalar setting, where that is allowed.
func (c comparer) mayGain(n plan.Node) bool {
	return c.lenient && !n.Live.Container() && !n.Path[len(n.Path)-1].Element
}

// judgedByParts reports whether the undeclared container at n mixes what people set with what the service gives.
func (c comparer) judgedByParts(n plan.Node) bool {
	return isTag(n.Path) || slices.ContainsFunc(children(n, n.Live), c.given)
}
func (c comparer) holdsBelow(path value.Path) bool {
	return slices.ContainsFunc(c.Holds, func(h plan.Hold) bool {
		return len(h.Path) > len(path) && value.Within(h.Path.Positional(), path.Positional())
	})
}

// given reports whether the undeclared value at n is there without anybody having set it.
func (c comparer) given(n plan.Node) bool {
	blank := n.Live.Kind() == value.KindString && strings.TrimSpace(n.Live.Str()) == ""
	switch {
	case n.Live.Empty(), blank && !isTag(n.Path):
		return true
	case inPolicy(n.Path):
		return n.Path.Last() == "Sid" || c.attached(n)
	case c.exact:
		return switchedOff(n.Live) || slices.Contains([]string{"Version", "Id"}, n.Path.Last())
	case isTag(n.Path) && c.givenTag(n), c.attached(n):
		return true
	case c.Type.Flags(n.Path).Has(schema.ReadOnly | schema.CreateOnly):
		// Neither can be changed by hand.
		return true
	case isUserMap(n):
		return false
	case isProse(n.Path.Last()) && !n.Live.Container():
		return c.namesItself(n.Live.Str()) || isSchemaDefault(n, n.Live)
	}
	switch known, is := c.matchesDefault(n, n.Live); {
	case is:
		return true
	case known && !n.Live.Container():
		return false
	}
	switch last := n.Path[len(n.Path)-1]; {
	case !n.Live.Container():
		unchosen := switchedOff(n.Live) || c.assigned(last.Key, n.Live)
		if unchosen && !last.Element {
			return true
		}
		return isAccountDefault(n.Live.Str()) || c.mirrored(n)
	case last.Element && setting(n.Live) != "":
		return c.defaultSetting(n)
	case c.isLoneGroup(n), c.isLaunchVolume(n), c.isDefaultEgress(n):
		return true
	}
	// The settings of a feature that is turned off have no effect.
	if slices.ContainsFunc(children(n, n.Live), func(child plan.Node) bool {
		isSwitch := slices.Contains([]string{"Enabled", "Enable", "Status", "State", "Mode"}, child.Path[len(child.Path)-1].Key)
		return isSwitch && switchedOff(child.Live) && c.given(child)
	}) {
		return true
	}
	return !slices.ContainsFunc(children(n, n.Live), func(child plan.Node) bool { return !c.given(child) })
}

// isUserMap reports whether n is an entry of a map whose keys the user picks.
func isUserMap(n plan.Node) bool {
	if len(n.Path) < 2 {
		return false
	}
	parent := n.Path[len(n.Path)-2]
	switch {
	case n.Path.Last() == "Value" && isTag(n.Path):
		return true
	case parent.Element:
		return false
	case strings.HasSuffix(parent.Key, "Tags"):
		return n.Path.Last() != "Items" // that is a list of tags, and no tag
	}
	return parent.Key == "Variables"
}

// givenTag reports whether n is a tag that AWS adds, or copies from the stack.
func (c comparer) givenTag(n plan.Node) bool {
	key := n.Path.Last()
	text := n.Live.Text()
	if n.Live.Container() {
		key = cmp.Or(n.Live.Get("Key").Str(), n.Live.Get("TagKey").Str())
		text = n.Live.Get("Value").Text() + n.Live.Get("TagValue").Text()
	}
	inherited, ok := c.StackTags[key]
	fromStack := ok && inherited == text
	fromAWS := strings.HasPrefix(key, "aws:") || key == "AmazonECSManaged"
	return fromStack || fromAWS || template.MarkerKeys.Has(key)
}

// switchedOff reports whether v is what a service says of a feature that is not in use.
func switchedOff(v value.Value) bool {
	words := []string{"", "false", "0", "disabled", "disable", "none", "off", "no_encryption"}
	return !v.Container() && slices.Contains(words, strings.ToLower(v.Text()))
}

// mirrored reports whether the text at n repeats an identifier, a path or an
// encoded text that source gives elsewhere, as when a service returns two forms of one setting.
func (c comparer) mirrored(n plan.Node) bool {
	text := n.Live.Str()
	encoded := strings.HasSuffix(n.Path.Last(), "Base64")
	if !encoded && !strings.ContainsAny(text, "-/:.") {
		return false
	}
	for path, leaf := range c.Declared.Leaves() {
		sameEncoded := encoded && base64.StdEncoding.EncodeToString([]byte(leaf.Str())) == text
		repeats := leaf.Str() == text || sameEncoded
		if repeats && path.Pattern() != n.Path.Pattern() {
			return true
		}
	}
	return false
}

// isLoneGroup reports whether n is the one security group, its network's default, that a resource gets when it names none.
func (c comparer) isLoneGroup(n plan.Node) bool {
	return len(n.Path) == 1 && hasAnySuffix(n.Path.Last(), "SecurityGroups", "SecurityGroupIds", "GroupSet") &&
		len(n.Live.Items()) == 1 && !strings.HasSuffix(c.Type.Name, "::Function")
}

// isDefaultEgress reports whether n is the rule that lets everything out of a group that declares no egress.
func (c comparer) isDefaultEgress(n plan.Node) bool {
	return len(n.Path) == 2 && n.Path[0].Key == "SecurityGroupEgress" && c.Declared.Get("SecurityGroupEgress").Empty() &&
		slices.Contains([]string{"-1/0.0.0.0/0", "-1/::/0"}, ruleKey(n.Live))
}

// isLaunchVolume reports whether n is the root volume that an instance gets from its image.
func (c comparer) isLaunchVolume(n plan.Node) bool {
	device := n.Live.Get("Device").Str() + n.Live.Get("DeviceName").Str()
	isRoot := device == "/dev/xvda" || device == "/dev/sda1"
	return c.Type.Name == "AWS::EC2::Instance" && isRoot && !c.Declared.Get(n.Path[0].Key).Defined()
}

// assigned reports whether a scalar is one that AWS makes up: the resource's own
// name, its account, a time stamp, or a window or zone that AWS picked.
func (c comparer) assigned(name string, v value.Value) bool {
	text := v.Str()
	switch {
	case text == "":
		return false
	case c.namesItself(text):
		return true
	case isAccountDefault(text):
		return true
	}
	return hasAnySuffix(name, "OwnerId", "AccountId", "CatalogId", "RegistryId", "MaintenanceWindow", "BackupWindow", "SnapshotWindow",
		"AvailabilityZone", "AvailabilityZoneId", "CreatedAt", "UpdatedAt", "CreationTime", "CreatedTime", "LastModifiedTime")
}

// namesItself reports whether text holds the resource's physical ID, or a part of it. A very short ID would match by chance.
func (c comparer) namesItself(text string) bool {
	if len(c.PhysicalID) <= 3 {
		return false
	}
	return strings.Contains(text, c.PhysicalID) || namesARN(text, c.PhysicalID) ||
		slices.Contains(strings.Split(c.PhysicalID, "|"), text)
}

// isAccountDefault reports whether text names something that AWS provides for those who choose nothing.
func isAccountDefault(text string) bool {
	lower := strings.ToLower(text)
	return lower == "default" || strings.HasPrefix(lower, "default.") || strings.HasPrefix(lower, "default:") ||
		strings.Contains(text, "alias/aws/") || strings.Contains(text, ":role/aws-service-role/") ||
		strings.HasPrefix(text, "AWS_OWNED") || strings.HasPrefix(text, "AWS_MANAGED")
}

// setting returns the name of an element that is one of a service's settings, or "".
func setting(element value.Value) string {
	for _, pair := range [][2]string{
		{"Key", "Value"},
		{"Name", "Value"},
		{"ParameterName", "ParameterValue"},
		{"ParameterKey", "ParameterValue"},
	} {
		nameAlone := len(element.Fields()) == 1
		nameAndValue := len(element.Fields()) == 2 && element.Get(pair[1]).Defined()
		fits := nameAlone || nameAndValue
		if fits && element.Get(pair[0]).Str() != "" {
			return element.Get(pair[0]).Str()
		}
	}
	return ""
}

// defaultSetting reports whether the setting at n has its default. A service lists all of them, set or not.
func (c comparer) defaultSetting(n plan.Node) bool {
	v := n.Live.Get("Value")
	if !v.Defined() {
		v = n.Live.Get("ParameterValue")
	}
	known, is := c.matchesDefault(plan.Node{Path: n.Path[:len(n.Path)-1].Key(setting(n.Live))}, v)
	if known {
		return is
	}
	return switchedOff(v) && !isEnvironment(n.Path)
}

// Writable returns a live value as a template may hold it: without read-only fields and the tags that AWS adds.
func Writable(t *catalog.Type, path value.Path, live value.Value) value.Value {
	reserved := func(key string) bool { return isTag(path) && strings.HasPrefix(key, "aws:") }
	switch live.Kind() {
	case value.KindArray:
		var items []value.Value
		for i, item := range live.Items() {
			if !reserved(item.Get("Key").Str()) {
				items = append(items, Writable(t, path.Index(i), item))
			}
		}
		return value.List(items...)
	case value.KindObject:
		var fields []value.Field
		for _, f := range live.Fields() {
			if at := path.Key(f.Key); !reserved(f.Key) && !t.Flags(at).Has(schema.ReadOnly) {
				fields = append(fields, value.F(f.Key, Writable(t, at, f.Value)))
			}
		}
		return value.Record(fields...)
	}
	return live
}
